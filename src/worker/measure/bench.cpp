#include "worker/measure/bench.hpp"

#include <algorithm>

#include "core/base/clock.hpp"
#include "core/protocol/timing.hpp"
#include "expr/evaluate.hpp"
#include "worker/fill/rewinder.hpp"
#include "worker/measure/ceiling.hpp"

namespace clrun {
namespace {

constexpr double stable_within = 0.005;
/// Shares of the budget: for warming up, and for sampling before a stable median is believed.
constexpr double warm_up_share = 0.05;
constexpr double least_share = 0.4;
constexpr size_t fewest_samples = 3;
constexpr size_t most_samples = 100'000;

/// Decides when there are enough samples.
class StoppingRule {
 public:
  explicit StoppingRule(const BenchSettings& settings) : settings_(settings) {}

  bool is_met(const std::vector<double>& samples) {
    if (settings_.hopeless_above > 0 &&
        std::ranges::min(samples) > settings_.hopeless_above * (samples.size() == 1 ? 2 : 1))
      return true;
    const double share = (now() - start_) / settings_.seconds;
    if (samples.size() >= most_samples || (share >= 1 && samples.size() >= fewest_samples)) return true;
    if (share < least_share || samples.size() < next_look_) return false;
    next_look_ = samples.size() + samples.size() / 4;
    return uncertainty_of(timing_of(samples)) <= stable_within;
  }

 private:
  const BenchSettings& settings_;
  double start_ = now();
  size_t next_look_ = 10;
};

double amount_of(const std::optional<Syntax>& syntax, const Scope& scope) {
  return syntax ? evaluate_as(*syntax, scope, Scalar::f64).as_real() : 0;
}

}  // namespace

void bench(const Setup& setup, const Wanted& wanted, Execution& execution, CaseOutcome& outcome) {
  const BenchSettings& settings = wanted.bench;
  outcome.bench.bytes = amount_of(setup.job.bytes, execution.scope());
  outcome.bench.flops = amount_of(setup.job.flops, execution.scope());
  outcome.bench.build_seconds = setup.timeline.spent(Work::build);
  outcome.bench.transfer_seconds = setup.timeline.spent(Work::data);
  if (outcome.launches.empty()) return;
  setup.lock.before_timing();
  if (wanted.details && (setup.job.bytes || setup.job.flops || !wanted.profile.empty()))
    outcome.bench.ceiling = ceiling_of(setup.session, setup.timeline);
  std::optional<CacheFlush> flush;
  if (settings.cold) flush.emplace(setup.session);

  std::vector<LaunchResult>& launches = execution.launcher.launches;
  Rewinder rewinder(execution.buffers);
  const auto sample = [&] {
    rewinder.rewind();
    if (flush) flush->run();
    for (LaunchResult& launch : launches) launch.seconds = 0;
    execution.replay(setup.params, false);
    return total_seconds(launches);
  };
  // The checked run has warmed a slow case up enough.
  const double warm_up = warm_up_share * settings.seconds;
  for (const double start = now(); now() - start + launches[0].seconds < warm_up;) sample();

  std::vector<double> totals;
  std::vector<std::vector<double>> each(outcome.launches.size());
  StoppingRule rule(settings);
  do {
    totals.push_back(sample());
    for (size_t i = 0; i < each.size(); ++i) each[i].push_back(launches[i].seconds);
  } while (!rule.is_met(totals));
  outcome.bench.timing = timing_of(totals);
  for (size_t i = 0; i < each.size(); ++i) outcome.launches[i].timing = timing_of(each[i]);
}

}  // namespace clrun
