#include "engine/tune/tune.hpp"

#include <algorithm>
#include <cmath>

#include "base/clock.hpp"
#include "engine/tune/journal.hpp"
#include "engine/tune/tuning_space.hpp"
#include "protocol/timing.hpp"
#include "report/words.hpp"

namespace clrun {
namespace {

constexpr size_t default_budget = 1000;
constexpr double most_enumerated = 20'000;
/// Sampling time for a variant in the search, and for a finalist in each round.
constexpr double glance_seconds = 0.03;
constexpr double final_seconds = 0.08;
constexpr double hopeless_factor = 1.4;
constexpr size_t most_finalists = 4;
constexpr size_t final_rounds = 3;
constexpr double least_gain = 0.01;

bool is_tie(const Timing& best, const Timing& other) {
  return other.lower_quartile <= best.upper_quartile || other.median <= best.median * (1 + least_gain);
}

Options searching(Options options) {
  options.run.bench.enabled = options.run.searching = options.run.keeps_references = true;
  options.run.bench.seconds = glance_seconds;
  options.run.pictures = false;
  // Few variants are ever built again, and asking PoCL for a binary doubles the time of a build.
  options.run.caches_programs = false;
  return options;
}

/// Each variant is judged as the only case of its job, so what makes a whole job fail keeps it from winning.
class Tuner {
 public:
  Tuner(Engine& engine, const LoadedJob& loaded, const std::string& device)
      : engine_(engine),
        loaded_(loaded),
        device_(device),
        options_(searching(engine.options)),
        own_(measure(own_case())) {}

  void run() {
    // With no "tune", the local sizes to try follow from the launches of a run that has passed.
    if (own_->status == Status::skipped || own_->status == Status::no_device ||
        (!own_->is_good() && loaded_.job->tune.empty()))
      return engine_.accept(own_, false);
    const TuningSpace space(loaded_, *own_);
    Tuning& tuning = engine_.report.best.emplace_back();
    std::tie(tuning.job, tuning.device) = std::tie(loaded_.path, own_->device);
    search(space, tuning);
    const std::optional<Point> winner = hold_final(space, tuning);
    const Judged result = winner ? confirm(space, *winner, tuning) : failure_.value_or(own_);
    engine_.accept(result, result->is_good());
    engine_.observer.on_tuning(tuning);
  }

 private:
  [[nodiscard]] PlannedCase own_case() const {
    return plan_case(loaded_, case_of(*loaded_.job, loaded_.fixed), options_, device_);
  }
  [[nodiscard]] Judged judge(const PlannedCase& planned, Reply reply) const {
    return JobVerdict::of_variant(planned.complete(std::move(reply)), !loaded_.job->sweep.empty());
  }
  Judged measure(const PlannedCase& planned) { return judge(planned, engine_.pool.ask(planned.full_request())); }

  std::unique_ptr<Search> choose_search(const SearchSpace& space, Tuning& tuning) {
    const bool enumerable = space.volume() <= most_enumerated;
    const std::vector<Point> points = enumerable ? valid_points(space) : std::vector<Point>();
    if (enumerable && points.empty())
      loaded_.job->constraints[0].site.refuse("no combination of the \"tune\" values meets the constraints");
    tuning.space = enumerable ? points.size() : static_cast<size_t>(std::min(space.volume(), 0x1p62));
    const bool timed = options_.budget_seconds > 0;
    budget_ = std::min(tuning.space,
                       options_.budget_variants > 0 ? options_.budget_variants : (timed ? SIZE_MAX : default_budget));
    return enumerable && budget_ == tuning.space && !timed ? exhaustive_search(points)
                                                           : guided_search(space, own_->seed);
  }

  void search(const TuningSpace& space, Tuning& tuning) {
    const std::unique_ptr<Search> strategy = choose_search(space.search_space(), tuning);
    double fastest = INFINITY;
    const auto note = [&](const Variant& variant) {
      const double seconds = variant.status == Status::passed ? variant.timing.median : INFINITY;
      fastest = std::min(fastest, seconds);
      strategy->tell(variant.point, seconds);
      tuning.variants.push_back(variant);
    };
    // A param that is set is no axis, and the points of one space mean nothing in another.
    Journal journal(*own_,
                    fmt::format("{} {} {} {}", options_.run.bench.cold, options_.run.validate,
                                options_.timeout.value_or(0), join(names_of(loaded_.fixed))),
                    engine_.options.run.cache);
    std::ranges::for_each(journal.read(), note);
    tuning.resumed = tuning.variants.size();

    const double start = now();
    std::vector<std::pair<Point, PlannedCase>> started;
    const auto next = [&]() -> std::optional<Request> {
      const bool out_of_time = options_.budget_seconds > 0 && now() - start > options_.budget_seconds;
      const std::optional<Point> point =
          out_of_time || tuning.resumed + started.size() >= budget_ ? std::nullopt : strategy->propose();
      if (!point) return std::nullopt;
      return limited(started.emplace_back(*point, space.plan(*point, options_, device_)).second.full_request(),
                     fastest);
    };
    const auto take = [&](size_t number, Reply reply) {
      const auto& [point, planned] = started[number];
      const bool was_killed = reply.was_killed;
      const Variant variant = variant_of(space, point, judge(planned, std::move(reply)));
      if (!was_killed) journal.add(variant);
      note(variant);
      tuning.search_seconds = now() - start;
    };
    engine_.pool.run(next, take,
                     [&](const std::string& /*activity*/) { show_progress(tuning, now() - start, fastest); });
  }

  /// Keeps a variant that is slow or hangs from taking long. A first launch may include a compile, which the margin is
  /// for.
  [[nodiscard]] Request limited(Request request, double fastest) const {
    constexpr double margin_seconds = 16;
    // Two workers may be sharing a core.
    request.launch_timeout = request.timeout *= 2;
    if (std::isfinite(fastest)) request.settings.bench.hopeless_above = hopeless_factor * fastest;
    if (own_->status == Status::passed)
      request.launch_timeout = std::min(request.timeout, margin_seconds + 20 * own_->bench.timing.median);
    return request;
  }

  Variant variant_of(const TuningSpace& space, const Point& point, const Judged& result) {
    Variant variant{space.settings_of(point),    result->status, "", result->bench.timing,
                    result->bench.build_seconds, point};
    if (result->status == Status::passed) return variant;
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

  /// The fastest of many noisy measurements is partly luck, so the best few and the job's own are measured again, in
  /// turn.
  std::optional<Point> hold_final(const TuningSpace& space, Tuning& tuning) {
    std::vector<Variant*> finalists;
    for (Variant& variant : tuning.variants) {
      if (variant.status == Status::passed) finalists.push_back(&variant);
    }
    if (finalists.empty()) return std::nullopt;
    const auto median = [](const Variant* variant) { return variant->timing.median; };
    std::ranges::stable_sort(finalists, {}, median);
    while (finalists.size() > most_finalists) finalists.pop_back();
    std::erase_if(finalists, [limit = hopeless_factor * median(finalists[0])](const Variant* variant) {
      return variant->timing.median > limit;
    });

    options_.run.bench.seconds = final_seconds;
    const double start = now();
    std::vector<std::vector<double>> samples(finalists.size() + 1);
    for (size_t turn = 0; turn < final_rounds * samples.size(); ++turn) {
      engine_.observer.on_progress(
          Progress::at(turn, final_rounds * samples.size(), now() - start, "measuring the finalists"));
      const size_t which = turn % samples.size();
      Variant* variant = which < finalists.size() ? finalists[which] : nullptr;
      if ((variant != nullptr ? variant->status : own_->status) != Status::passed) continue;
      const Judged result = measure(variant != nullptr ? space.plan(variant->point, options_, device_) : own_case());
      std::ranges::copy(result->bench.timing.quantiles, std::back_inserter(samples[which]));
      if (variant != nullptr && result->status != Status::passed) *variant = variant_of(space, variant->point, result);
      if (variant != nullptr && result->status == Status::passed) variant->timing = timing_of(samples[which]);
    }
    if (!samples.back().empty()) tuning.own_seconds = timing_of(samples.back()).median;
    // A finalist that has failed once has a race, and the next best get their turn.
    if (std::ranges::any_of(finalists, [](const Variant* variant) { return variant->status != Status::passed; }))
      return hold_final(space, tuning);

    std::ranges::stable_sort(finalists, {}, median);
    for (const Variant* other : std::span(finalists).subspan(1)) {
      if (is_tie(finalists[0]->timing, other->timing)) tuning.ties.push_back(*other);
    }
    tuning.seconds = median(finalists[0]);
    return finalists[0]->point;
  }

  /// Runs the winner as --bench would, for the report.
  Judged confirm(const TuningSpace& space, const Point& winner, Tuning& tuning) {
    Options options = engine_.options;
    options.run.bench = options_.run.bench;
    options.run.keeps_references = true;
    options.run.caches_programs = false;
    Judged result = measure(space.plan(winner, options, device_));
    tuning.params = space.settings_of(winner);
    tuning.options = space.options_for(winner);
    std::tie(tuning.bytes, tuning.flops) = std::tie(result->bench.bytes, result->bench.flops);
    return result;
  }

  Engine& engine_;
  const LoadedJob& loaded_;
  const std::string& device_;
  Options options_;
  Judged own_;
  std::optional<Judged> failure_;
  size_t budget_ = 0;
};

void tune_job(Engine& engine, const LoadedJob& loaded, const std::string& device) {
  try {
    if (loaded.problem) throw Error(*loaded.problem);
    Tuner(engine, loaded, device).run();
  } catch (const Error& error) {
    if (!loaded.problem && error.status() != Status::invalid) throw;
    engine.accept(JobVerdict::of_one(refused_case(loaded.path, error).result), false);
  }
}

}  // namespace

void run_tune(Engine& engine, const std::vector<LoadedJob>& jobs) {
  const std::vector<LoadedJob> chosen = select_jobs(jobs, engine.options, engine.report);
  const Strings devices = device_selectors(engine.options, engine.pool);
  if (!engine.options.t4.empty() && chosen.size() * devices.size() * engine.pool.kinds().size() != 1)
    refuse("a T4 file holds the tuning of one job on one kind of device");
  for (const std::string& device : devices) {
    // Times from different kinds of device cannot be compared, so each kind has a tuning of its own.
    for (const std::string& kind : engine.pool.kinds()) {
      engine.pool.only_kind = kind;
      for (const LoadedJob& loaded : chosen) tune_job(engine, loaded, device);
    }
  }
}

}  // namespace clrun
