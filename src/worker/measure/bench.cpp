#include "worker/measure/bench.hpp"

#include <algorithm>

#include "core/base/clock.hpp"
#include "expr/evaluate.hpp"
#include "core/protocol/timing.hpp"
#include "worker/measure/ceiling.hpp"
#include "worker/fill/rewinder.hpp"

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

void bench(const Context& context, Execution& execution, Result& result) {
  const BenchSettings& settings = context.request.settings.bench;
  result.bench.bytes = amount_of(context.job.bytes, execution.scope());
  result.bench.flops = amount_of(context.job.flops, execution.scope());
  result.bench.build_seconds = context.timeline.spent(Work::build);
  result.bench.transfer_seconds = context.timeline.spent(Work::data);
  if (result.launches.empty()) return;
  context.lock.before_timing();
  if (!context.request.settings.searching && (context.job.bytes || context.job.flops))
    result.bench.ceiling = ceiling_of(context.session, context.timeline, context.request.settings.cache);
  std::optional<CacheFlush> flush;
  if (settings.cold) flush.emplace(context.session, context.request.settings.cache);

  std::vector<LaunchResult>& launches = execution.launcher.launches;
  Rewinder rewinder(execution.buffers);
  const auto sample = [&] {
    rewinder.rewind();
    if (flush) flush->run();
    for (LaunchResult& launch : launches) launch.seconds = 0;
    execution.replay(context.params, false);
    return total_seconds(launches);
  };
  // The checked run has warmed a slow case up enough.
  const double warm_up = warm_up_share * settings.seconds;
  for (const double start = now(); now() - start + launches[0].seconds < warm_up;) sample();

  std::vector<double> totals;
  std::vector<std::vector<double>> each(result.launches.size());
  StoppingRule rule(settings);
  do {
    totals.push_back(sample());
    for (size_t i = 0; i < each.size(); ++i) each[i].push_back(launches[i].seconds);
  } while (!rule.is_met(totals));
  result.bench.timing = timing_of(totals);
  for (size_t i = 0; i < each.size(); ++i) result.launches[i].timing = timing_of(each[i]);
}

}  // namespace clrun
