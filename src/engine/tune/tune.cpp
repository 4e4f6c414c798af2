#include "engine/tune/tune.hpp"

#include <algorithm>
#include <cmath>

#include "core/base/clock.hpp"
#include "core/protocol/timing.hpp"
#include "engine/tune/journal.hpp"
#include "engine/tune/paired_timings.hpp"
#include "engine/tune/tuning_space.hpp"
#include "report/words.hpp"

namespace clrun {
namespace {

constexpr size_t default_budget = 1000;

/// Sampling time for a variant in the search, and for a finalist in each round.
constexpr double glance_seconds = 0.03;
constexpr double final_seconds = 0.08;
constexpr double hopeless_factor = 1.4;
constexpr size_t most_finalists = 4;
constexpr size_t final_rounds = 3;

Options searching(Options options) {
  options.wanted = {
      .details = false, .print = options.wanted.print, .dump = options.wanted.dump, .bench = options.wanted.bench};
  options.wanted.bench.enabled = true;
  options.wanted.bench.seconds = glance_seconds;
  options.origin.search_id = new_search_id();
  return options;
}

/// Without the copies of its kernel, which take longer to build than it does. Only a winner needs them.
Request at_a_glance(const PlannedCase& planned) {
  Request request = planned.full_request();
  request.origin.is_first_look = true;
  request.options.sanitize = Sanitize::none;
  return request;
}

/// Each variant is judged as the only case of its job, so what makes a whole job fail keeps it from winning.
class Tuner {
 public:
  Tuner(Engine& engine, const LoadedJob& loaded, const Options& options)
      : engine_(engine),
        loaded_(loaded),
        given_(options),
        options_(searching(options)),
        own_(measure(own_case(options_))) {}

  /// The time of the job's own params; 0 if they have not passed.
  [[nodiscard]] double own_seconds() const { return has_succeeded(own_->status) ? own_->bench.timing.median : 0; }
  [[nodiscard]] Status own_status() const { return own_->status; }

  /// `size` is what a sweep has given the job.
  void run(const Settings& size = {}) {
    // With no "tune", the local sizes to try follow from the launches of a run that has passed.
    if (own_->status == Status::skipped || own_->status == Status::no_device || own_->status == Status::inconclusive ||
        (!own_->is_good() && loaded_.job->tune.empty()))
      return engine_.accept(own_, false);
    if (loaded_.job->tune.empty() && !options_.run.local.empty())
      refuse("{} has no \"tune\" params, so --tune searches the local size, which --local would fix", loaded_.path);
    const TuningSpace space(loaded_, *own_);
    Tuning& tuning = engine_.report.best.emplace_back();
    std::tie(tuning.job, tuning.device, tuning.host, tuning.size) =
        std::tie(loaded_.path, own_->device, own_->host, size);
    search(space, tuning);
    const Verdict result = decide(space, tuning);
    if (!result->is_good()) std::tie(tuning.params, tuning.seconds, tuning.options) = std::tuple(Settings(), 0, "");
    if (result->is_good()) tuning.options = trim(words_for(CaseOptions{.set = size}) + " " + tuning.options);
    engine_.accept(result, result->is_good());
    engine_.observer.on_tuning(tuning);
  }

 private:
  [[nodiscard]] PlannedCase own_case(const Options& options) const {
    return plan_case(loaded_, case_of(*loaded_.job, loaded_.fixed), options);
  }
  [[nodiscard]] Verdict judge(const PlannedCase& planned, Reply reply) const {
    Result result = planned.complete(std::move(reply));
    append(result.warnings, warnings_);
    return VerdictRules::of_variant(std::move(result), !loaded_.job->sweep.empty());
  }
  Verdict measure(const PlannedCase& planned) { return judge(planned, engine_.scheduler.ask(planned.full_request())); }

  Verdict glance_at(const PlannedCase& planned) { return judge(planned, engine_.scheduler.ask(at_a_glance(planned))); }

  std::unique_ptr<Search> choose_search(const SearchSpace& space, Tuning& tuning) {
    const std::optional<std::vector<Point>> points = valid_points(space);
    if (points && points->empty())
      loaded_.job->constraints[0].site.refuse("no combination of the \"tune\" values meets the constraints");
    tuning.space = points ? points->size() : static_cast<size_t>(std::min(space.volume(), 0x1p62));
    const bool timed = options_.budget_seconds > 0;
    budget_ = std::min(tuning.space,
                       options_.budget_variants > 0 ? options_.budget_variants : (timed ? SIZE_MAX : default_budget));
    return points && budget_ == tuning.space && !timed ? exhaustive_search(*points) : guided_search(space, own_->seed);
  }

  void search(const TuningSpace& space, Tuning& tuning) {
    const std::unique_ptr<Search> strategy = choose_search(space.search_space(), tuning);
    double fastest = INFINITY;
    const auto note = [&](const Variant& variant) {
      const double seconds = has_succeeded(variant.status) ? variant.timing.median : INFINITY;
      fastest = std::min(fastest, seconds);
      strategy->tell(variant.point, seconds);
      tuning.variants.push_back(variant);
    };
    Journal journal(own_case(options_).full_request(), *own_);
    std::ranges::for_each(journal.read(), note);
    tuning.resumed = tuning.variants.size();

    const double start = now();
    size_t started = 0;
    const auto propose = [&] {
      const bool out_of_time = options_.budget_seconds > 0 && now() - start > options_.budget_seconds;
      const std::optional<Point> point =
          out_of_time || tuning.resumed + started >= budget_ ? std::nullopt : strategy->propose();
      if (!point && !out_of_time && tuning.resumed + started < budget_) {
        add_once(warnings_,
                 "so few variants meet the constraints that the search has stopped looking for more; write constraints "
                 "on fewer params each, or compute one param from the others");
      }
      started += point ? 1U : 0U;
      return point;
    };

    // One item waits at a time, and takes its point only when a worker is free. A reply may let the search go on.
    Queue queue{[&](const std::string& /*activity*/) { show_progress(tuning, now() - start, fastest); }};
    const std::function<void()> add_next_variant = [&] {
      if (!queue.waiting.empty()) return;
      const auto tried = std::make_shared<std::pair<Point, PlannedCase>>();
      const auto request = [&, tried]() -> std::optional<Request> {
        const std::optional<Point> point = propose();
        if (!point) return std::nullopt;
        *tried = {*point, space.plan(*point, options_)};
        add_next_variant();
        const double seconds_left = options_.budget_seconds > 0 ? options_.budget_seconds - (now() - start) : INFINITY;
        return limited(at_a_glance(tried->second), fastest, seconds_left);
      };
      const auto take = [&, tried](Reply reply) {
        // A busy machine may be the cause of either, so a resumed search tries such a variant again.
        const bool may_be_chance = reply.was_killed || reply.was_cut_short;
        const Variant variant = variant_of(space, tried->first, judge(tried->second, std::move(reply)));
        if (!may_be_chance) journal.add(variant);
        note(variant);
        tuning.search_seconds = now() - start;
        add_next_variant();
      };
      queue.add_last({request, take});
    };
    add_next_variant();
    engine_.scheduler.run(queue);
  }

  /// Keeps a variant from taking long, even if it is slow or hangs.
  [[nodiscard]] Request limited(Request request, double fastest, double seconds_left) const {
    // Other workers build and check on the same cores meanwhile.
    constexpr double margin_seconds = 0.5;
    constexpr double slower_by = 40;
    request.timeouts.launch = request.timeouts.step *= 2;
    if (std::isfinite(fastest)) request.wanted.bench.hopeless_above = hopeless_factor * fastest;
    if (has_succeeded(own_->status)) fastest = std::min(fastest, own_->bench.timing.median);
    request.timeouts.running =
        std::min(request.timeouts.step,
                 margin_seconds + (std::isfinite(fastest) ? slower_by * fastest : std::max(seconds_left, 0.0)));
    return request;
  }

  Variant variant_of(const TuningSpace& space, const Point& point, const Verdict& result) {
    Variant variant{space.settings_of(point),
                    result->status,
                    "",
                    result->bench.timing,
                    result->bench.build_seconds,
                    {},
                    result->files,
                    0,
                    point};
    for (const LaunchResult& launch : result->launches) {
      for (const auto need :
           {&Resources::private_bytes, &Resources::local_bytes, &Resources::registers, &Resources::spilled_bytes})
        variant.resources.*need = std::max(variant.resources.*need, launch.resources.*need);
    }
    if (has_succeeded(result->status)) return variant;
    variant.reason = headline(*result);
    if (!failure_) failure_ = result;
    return variant;
  }

  void show_progress(const Tuning& tuning, double elapsed, double fastest) {
    Progress progress =
        Progress::at(tuning.variants.size() - tuning.resumed, budget_ - std::min(budget_, tuning.resumed), elapsed,
                     std::isfinite(fastest) ? "best " + seconds_text(fastest) : "tuning");
    if (options_.budget_seconds > 0)
      progress.seconds_left = std::clamp(options_.budget_seconds - elapsed, 0.0, progress.seconds_left);
    engine_.observer.on_progress(progress);
  }

  /// The best few variants that have passed, measured again in turn, the fastest first. That one has had all checks.
  std::vector<Variant*> hold_final(const TuningSpace& space, Tuning& tuning) {
    std::vector<Variant*> finalists;
    for (Variant& variant : tuning.variants) {
      if (has_succeeded(variant.status)) finalists.push_back(&variant);
    }
    if (finalists.empty()) return finalists;
    const auto median = [](const Variant* variant) { return variant->timing.median; };
    std::ranges::stable_sort(finalists, {}, median);
    while (finalists.size() > most_finalists) finalists.pop_back();
    std::erase_if(finalists, [limit = hopeless_factor * median(finalists[0])](const Variant* variant) {
      return variant->timing.median > limit;
    });

    const double start = now();
    std::vector<std::vector<double>> samples(finalists.size());
    for (size_t turn = 0; turn < final_rounds * samples.size(); ++turn) {
      engine_.observer.on_progress(
          Progress::at(turn, final_rounds * samples.size(), now() - start, "measuring the finalists"));
      const size_t which = turn % samples.size();
      const std::optional<Timing> timing = time_again(space, *finalists[which]);
      // A finalist that has failed once has a race, and the next best get their turn.
      if (!timing) return hold_final(space, tuning);
      std::ranges::copy(timing->some_samples, std::back_inserter(samples[which]));
      finalists[which]->timing = timing_of(samples[which]);
    }
    std::ranges::stable_sort(finalists, {}, median);
    return stands_in_full(*finalists[0], space) ? finalists : hold_final(space, tuning);
  }

  /// With the copies of its kernel, and at each size of the sweep at which the job's own params pass.
  bool stands_in_full(Variant& variant, const TuningSpace& space) {
    if (!stands(variant, space, measure(space.plan(variant.point, options_)))) return false;
    for (const auto& [job, size] : swept_sizes(loaded_)) {
      const std::optional<Verdict> failure = own_failure_of(variant.point, job);
      if (!failure) continue;
      variant.status = (*failure)->status;
      variant.reason = fmt::format("at {}: {}", settings_text(size, " "), headline(**failure));
      return false;
    }
    return true;
  }

  /// How a variant goes wrong in a job of another size, unless the job's own params do too.
  std::optional<Verdict> own_failure_of(const Point& point, const LoadedJob& job) {
    Options options = options_;
    options.wanted.bench.enabled = false;
    try {
      const TuningSpace space(job, *own_);
      if (!space.search_space().is_valid(point)) return std::nullopt;
      const Verdict result = measure(space.plan(point, options));
      const bool is_wrong =
          result->status == Status::failed || result->status == Status::crashed || result->status == Status::timeout;
      if (is_wrong && has_succeeded(measure(plan_case(job, case_of(*job.job, job.fixed), options))->status))
        return result;
    } catch (const Error& error) {
      // The search at that size names it.
      if (error.status() != Status::invalid) throw;
    }
    return std::nullopt;
  }

  /// If a variant has failed this time, that is noted in it.
  bool stands(Variant& variant, const TuningSpace& space, const Verdict& result) {
    if (!has_succeeded(result->status)) variant = variant_of(space, variant.point, result);
    return has_succeeded(result->status);
  }

  std::optional<Timing> time_again(const TuningSpace& space, Variant& variant) {
    const Verdict result = glance_at(space.plan(variant.point, options_));
    return stands(variant, space, result) ? std::optional(result->bench.timing) : std::nullopt;
  }

  /// The challenger against the job's own params.
  PairedTimings time_in_pairs(const TuningSpace& space, Variant& challenger) {
    const double start = now();
    return PairedTimings::hold([&](PairedTimings::Side side) -> std::optional<Timing> {
      engine_.observer.on_progress(Progress::at(0, 1, now() - start, "measuring the best against the job's own"));
      if (side == PairedTimings::challenger) return time_again(space, challenger);
      own_ = glance_at(own_case(options_));
      return has_succeeded(own_->status) ? std::optional(own_->bench.timing) : std::nullopt;
    });
  }

  /// Settles what is best, and returns its result.
  Verdict decide(const TuningSpace& space, Tuning& tuning) {
    options_.wanted.bench.seconds = final_seconds;
    const std::vector<Variant*> finalists = hold_final(space, tuning);
    if (finalists.empty() && !has_succeeded(own_->status)) return failure_.value_or(own_);
    if (finalists.empty()) {
      std::tie(tuning.params, tuning.options) = std::pair(space.own_settings(), space.own_options());
      tuning.seconds = tuning.own_seconds = own_->bench.timing.median;
      return confirm(std::nullopt, space, own_->bench.timing, tuning);
    }
    Variant& best = *finalists[0];
    Timing timing = best.timing;
    bool own_stays = has_succeeded(own_->status) && best.params == space.own_settings();
    if (has_succeeded(own_->status) && !own_stays) {
      const PairedTimings paired = time_in_pairs(space, best);
      if (paired.failed == PairedTimings::challenger) return decide(space, tuning);
      if (!paired.failed) {
        const Timing own = timing_of(paired.samples[PairedTimings::own]);
        best.timing = timing_of(paired.samples[PairedTimings::challenger]);
        own_stays = !paired.challenger_wins || own.median <= best.timing.median;
        timing = own_stays ? own : best.timing;
        tuning.own_seconds = own.median;
      }
    }

    tuning.params = own_stays ? space.own_settings() : best.params;
    tuning.options = own_stays ? space.own_options() : space.options_for(best.point);
    tuning.seconds = timing.median;
    if (own_stays) tuning.own_seconds = timing.median;
    for (Variant& variant : tuning.variants) {
      if (variant.params == tuning.params && has_succeeded(variant.status)) variant.timing = timing;
    }
    for (Variant* other : finalists) {
      if (other->params != tuning.params && is_tie(timing, other->timing) &&
          (other == &best || stands_in_full(*other, space)))
        tuning.ties.push_back(*other);
    }
    return confirm(own_stays ? std::nullopt : std::optional(best.point), space, timing, tuning);
  }

  /// Runs the winner as --bench would, for the report. Its time stays the one that it has won with.
  Verdict confirm(const std::optional<Point>& winner, const TuningSpace& space, const Timing& timing, Tuning& tuning) {
    Options options = given_;
    options.wanted.bench = options_.wanted.bench;
    options.origin = options_.origin;
    const PlannedCase planned = winner ? space.plan(*winner, options) : own_case(options);
    Reply reply = engine_.scheduler.ask(planned.full_request());
    CaseOutcome& result = reply.outcome;
    if (has_succeeded(result.status)) result.bench.timing = timing;
    if (has_succeeded(result.status) && result.launches.size() == 1) result.launches[0].timing = timing;
    std::tie(tuning.bytes, tuning.flops) = std::tie(result.bench.bytes, result.bench.flops);
    return judge(planned, std::move(reply));
  }

  Engine& engine_;
  const LoadedJob& loaded_;
  const Options& given_;
  Options options_;
  Strings warnings_;
  Verdict own_;
  std::optional<Verdict> failure_;
  size_t budget_ = 0;
};

/// Tunes each case of the job's sweep too, but for those that are only there to test its edges.
void tune_sweep(Engine& engine, const LoadedJob& loaded, Options options, double own_seconds) {
  constexpr double least_seconds = 50e-6;
  constexpr double least_share = 1.0 / 16;
  const std::vector<SweptSize> sizes = swept_sizes(loaded);
  options.budget_seconds /= static_cast<double>(std::max<size_t>(sizes.size(), 1));
  Strings too_small;
  for (const auto& [job, size] : sizes) {
    const std::string name = settings_text(size, " ");
    const size_t tunings = engine.report.best.size();
    try {
      Tuner tuner(engine, job, options);
      if (tuner.own_status() == Status::inconclusive) refuse("its checks prove too little");
      if (tuner.own_seconds() > 0 && tuner.own_seconds() < std::min(least_seconds, least_share * own_seconds)) {
        too_small.push_back(name);
      } else {
        tuner.run(size);
      }
    } catch (const Error& error) {
      if (error.status() != Status::invalid) throw;
      engine.report.best.resize(tunings);
      engine.observer.on_warning(fmt::format("{} is not tuned: {}", name, split(error.what(), '\n')[0]));
    }
  }
  if (!too_small.empty())
    engine.observer.on_warning(
        fmt::format("{}: too small to tune: {}; --set gives any size", loaded.path, join(too_small)));
}

void tune_job(Engine& engine, const LoadedJob& loaded, const Options& options) {
  try {
    if (loaded.problem) throw Error(*loaded.problem);
    Tuner tuner(engine, loaded, options);
    const size_t tunings = engine.report.best.size();
    tuner.run();
    if (engine.report.best.size() > tunings && options.t4.empty())
      tune_sweep(engine, loaded, options, tuner.own_seconds());
  } catch (const Error& error) {
    if (!loaded.problem && error.status() != Status::invalid) throw;
    engine.accept(VerdictRules::of_one(refused_case(loaded.path, error).result), false);
  }
}

}  // namespace

void run_tune(Engine& engine, const std::vector<LoadedJob>& jobs) {
  const std::vector<LoadedJob> chosen = select_jobs(jobs, engine.options, engine.report);
  const std::vector<Options> devices = for_each_device(engine.options, engine.scheduler);
  if (!engine.options.t4.empty() && chosen.size() * devices.size() * engine.scheduler.kinds().size() != 1)
    refuse("a T4 file holds the tuning of one job on one kind of device");
  for (const Options& device : devices) {
    // Times from different kinds of device cannot be compared, so each kind has a tuning of its own.
    for (const std::string& kind : engine.scheduler.kinds()) {
      engine.scheduler.only_kind = kind;
      for (const LoadedJob& loaded : chosen) {
        if (engine.options.fail_fast && std::ranges::any_of(engine.report.results, &Result::is_failure)) return;
        tune_job(engine, loaded, device);
      }
    }
  }
}

}  // namespace clrun
