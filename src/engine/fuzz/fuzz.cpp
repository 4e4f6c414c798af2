#include "engine/fuzz/fuzz.hpp"

#include <algorithm>

#include "core/base/clock.hpp"
#include "core/base/hash.hpp"
#include "engine/compiler_retry.hpp"
#include "engine/fuzz/fuzz_values.hpp"
#include "expr/evaluate.hpp"
#include "job/data/initialise.hpp"

namespace clrun {
namespace {

/// A seed, whether edge values are planted, and a value for each fuzzed param.
struct Trial {
  uint64_t seed = 0;
  bool edges = false;
  std::vector<Number> values;
};

class Fuzzer {
 public:
  Fuzzer(Engine& engine, const LoadedJob& loaded, const Options& options)
      : engine_(engine),
        loaded_(loaded),
        job_(*loaded.job),
        options_(options),
        sweep_(cases_of(job_, job_.sweep, loaded.fixed)),
        keeps_data_(job_.reference && std::holds_alternative<reference::Files>(job_.reference->form)) {
    const Scope scope = scope_of(job_, resolve_params(job_, loaded.fixed));
    for (const Axis& axis : job_.fuzz) {
      if (keeps_data_ || find_named(loaded.fixed, axis.name) != nullptr) continue;
      const Scalar type = is_float(scope.constants.find(axis.name)->value.type) ? Scalar::f64 : Scalar::i64;
      const FuzzRange& range = ranges_.emplace_back(
          FuzzRange{axis.name, evaluate_as(axis.values[0], scope, type), evaluate_as(axis.values[1], scope, type)});
      if (!(range.min.as_real() <= range.max.as_real())) axis.values[0].site.refuse("\"min\" is above \"max\"");
    }
    const PlannedCase plain = plan_case(loaded, sweep_[0], options);
    first_seed_ = plain.request.seed;
    job_command_ = plain.result.job_command;
  }

  Verdict run() {
    std::vector<Trial> trials;
    const size_t wanted = std::max(options_.fuzz_cases, sweep_.size());
    for (uint64_t draw = 0; trials.size() < wanted && draw < 1000 * wanted; ++draw) {
      Trial trial{first_seed_ + trials.size(), trials.size() % 2 == 1 || options_.run.edges, {}};
      for (const FuzzRange& range : ranges_)
        trial.values.push_back(awkward_value(range, draw, mix(mix(first_seed_, range.name), draw)));
      if (plan(trial, false)) trials.push_back(trial);
    }
    if (trials.empty())
      job_.constraints[0].site.refuse("none of the values that were drawn from \"fuzz\" meets the constraints");

    std::vector<Result> passed;
    std::optional<Trial> failing = first_failing(trials, "fuzzing", &passed);
    if (!failing) return summary_of(std::move(passed));
    const Settings first_seen = failure_.varied;
    if (!failure_.host.empty()) engine_.scheduler.only_kind = failure_.host;
    shrink(*failing);
    // The last run is for the explanation. A race may not show in it, and then the failure that was seen stands.
    const PlannedCase last = *plan(*failing, true);
    Result result = last.complete(engine_.scheduler.ask(last.full_request()));
    if (result.is_good()) result = failure_;
    if (CompilerRetry::suits(last, result)) {
      CompilerRetry retry(last, std::move(result));
      while (const std::optional<Request> request = retry.next()) retry.take(engine_.scheduler.ask(*request).outcome);
      result = std::move(retry).finish();
    }
    if (result.varied != first_seen)
      result.warnings.push_back("this is the smallest failure that was found, shrunk from " +
                                settings_text(first_seen));
    Strings open;
    for (const BufferSpec& buffer : job_.buffers) {
      if (size_of_open_integers(buffer) > 0) open.push_back(buffer.name);
    }
    if (failing->edges && !keeps_data_ && !open.empty()) {
      result.notes.push_back(fmt::format(
          R"(--edges takes the integers of {} beyond 0 to 100; if the kernel and its reference are not meant for those, write "random": [0, 100])",
          join(open)));
    }
    return VerdictRules::of_one(std::move(result));
  }

 private:
  /// Nothing if the values break the constraints.
  [[nodiscard]] std::optional<PlannedCase> plan(const Trial& trial, bool explained) const {
    Overrides overrides;
    for (size_t i = 0; i < ranges_.size(); ++i)
      overrides.push_back({ranges_[i].name, constant_syntax(trial.values[i], {})});
    // The cases of a sweep take turns: with and without edge values, if there are trials enough.
    const size_t each = 2 * sweep_.size() <= options_.fuzz_cases ? 2 : 1;
    std::ranges::copy(sweep_[trial.seed / each % sweep_.size()].overrides, std::back_inserter(overrides));
    const Case chosen = case_of(job_, overrides);
    if (!ranges_.empty() && !meets_constraints(job_, chosen)) return std::nullopt;
    Options options = options_;
    options.run.seed = keeps_data_ ? first_seed_ : trial.seed;
    if (!keeps_data_) options.run.edges = trial.edges;
    options.wanted.details = explained;
    return plan_case(loaded_, chosen, options);
  }

  /// Runs trials until one fails; with `passed`, which gets the others, in any way, and otherwise in the way that is
  /// being shrunk.
  std::optional<Trial> first_failing(const std::vector<Trial>& trials, std::string_view doing,
                                     std::vector<Result>* passed = nullptr) {
    size_t started = 0;
    size_t first = trials.size();
    const Status wanted = failure_.status;
    const double start = now();
    Queue queue;
    queue.on_wait = [&](const std::string& /*activity*/) {
      engine_.observer.on_progress(
          Progress::at(started, trials.size(), now() - start, fmt::format("{} {}", doing, loaded_.path)));
    };
    std::map<size_t, PlannedCase> running;
    for (size_t number = 0; number < trials.size(); ++number) {
      const auto request = [&, number]() -> std::optional<Request> {
        if (number > first) return std::nullopt;
        ++started;
        return (running[number] = *plan(trials[number], false)).full_request();
      };
      const auto take = [&, number](Reply reply) {
        Result result = running.extract(number).mapped().complete(std::move(reply));
        if (passed != nullptr && result.is_good()) return passed->push_back(std::move(result));
        if (number > first || (passed == nullptr && result.status != wanted)) return;
        first = number;
        failure_ = std::move(result);
      };
      queue.add_last({request, take});
    }
    engine_.scheduler.run(queue);
    return first < trials.size() ? std::optional(trials[first]) : std::nullopt;
  }

  bool take_first_failing(Trial& failing, std::vector<Trial> candidates) {
    std::erase_if(candidates, [&](const Trial& candidate) { return !plan(candidate, false); });
    const std::optional<Trial> found = first_failing(candidates, "shrinking a failure of");
    if (found) failing = *found;
    return found.has_value();
  }

  void shrink(Trial& failing) {
    // Each try of a hang costs the whole timeout, and nothing is learnt from a smaller job that does not build.
    if (failure_.status != Status::failed && failure_.status != Status::crashed && failure_.status != Status::invalid)
      return;
    if (failing.edges && !options_.run.edges) take_first_failing(failing, {{failing.seed, false, failing.values}});
    for (bool smaller = true; smaller;) {
      smaller = false;
      for (size_t i = 0; i < ranges_.size(); ++i) {
        std::vector<Trial> candidates;
        for (const Number& value : smaller_values(ranges_[i], failing.values[i]))
          candidates.emplace_back(failing).values[i] = value;
        smaller |= take_first_failing(failing, candidates);
      }
    }
  }

  /// One result that stands for all the trials.
  [[nodiscard]] Verdict summary_of(std::vector<Result> passed) const {
    std::ranges::sort(passed, {}, [&](const Result& result) { return result.seed - first_seed_; });
    for (Result& each : passed) each.job_command = fmt::format("{} --fuzz-cases {}", job_command_, options_.fuzz_cases);
    const auto skipped = static_cast<size_t>(std::ranges::count(passed, Status::skipped, &Result::status));
    std::string message = fmt::format(
        "{} passed, varying the seed{}", counted(passed.size() - skipped, "fuzzed case"),
        ranges_.empty() ? R"( alone; "fuzz" in the job names params to vary)" : " and " + join(names_of(ranges_)));
    if (keeps_data_)
      message = counted(passed.size() - skipped, "case") +
                " passed, with nothing varied: stored results hold only for their own data";
    if (skipped > 0) message += fmt::format("; {} skipped", skipped);
    return VerdictRules::of_all(std::move(passed), std::move(message));
  }

  Engine& engine_;
  const LoadedJob& loaded_;
  const Job& job_;
  const Options& options_;
  std::vector<Case> sweep_;
  bool keeps_data_;
  std::vector<FuzzRange> ranges_;
  uint64_t first_seed_ = 0;
  std::string job_command_;
  Result failure_;
};

Verdict fuzz_job(Engine& engine, const LoadedJob& loaded, const Options& options) {
  try {
    if (loaded.problem) throw Error(*loaded.problem);
    engine.scheduler.only_kind.reset();
    return Fuzzer(engine, loaded, options).run();
  } catch (const Error& error) {
    // A lost connection is no fault of the job's.
    if (!loaded.problem && error.status() == Status::error) throw;
    return VerdictRules::of_one(refused_case(loaded.path, error).result);
  }
}

}  // namespace

void run_fuzz(Engine& engine, const std::vector<LoadedJob>& jobs) {
  const std::vector<Options> devices = for_each_device(engine.options, engine.scheduler);
  const std::vector<LoadedJob> chosen = select_jobs(jobs, engine.options, engine.report);
  const bool several = chosen.size() * devices.size() != 1;
  for (const Options& device : devices) {
    for (const LoadedJob& loaded : chosen) {
      if (engine.options.fail_fast && std::ranges::any_of(engine.report.results, &Result::is_failure)) break;
      engine.accept(fuzz_job(engine, loaded, device), several);
    }
  }
  if (several) engine.observer.on_end(engine.report.results);
}

}  // namespace clrun
