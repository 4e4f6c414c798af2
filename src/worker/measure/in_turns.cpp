#include "worker/measure/in_turns.hpp"

#include <numeric>

#include "core/protocol/timing.hpp"
#include "worker/fill/rewinder.hpp"
#include "worker/launch/execution.hpp"
#include "worker/measure/ceiling.hpp"

namespace clrun {
namespace {

constexpr size_t fewest_rounds = 6;
constexpr size_t planned_rounds = 24;
/// A smaller difference does not outlast a new process, however steady it is within one.
constexpr double least_ratio = 1.02;
/// The rounds are not quite independent, so a smaller difference counts only if a second series shows it too.
constexpr double plain_ratio = 1.5;
constexpr double least_seconds_apart = 1e-6;

/// Where a buffer happens to lie changes a kernel's time by more than its noise, so each turn has buffers of its own.
double median_of_turn(const Setup& setup, bool is_cold, double seconds) {
  Execution execution(setup);
  Rewinder rewinder(execution.buffers);
  std::optional<CacheFlush> flush;
  if (is_cold) flush.emplace(setup.session);
  execution.replay(setup.params, false);
  std::vector<double> samples;
  for (const double start = now(); samples.empty() || now() - start < seconds;) {
    rewinder.rewind();
    if (flush) flush->run();
    for (LaunchResult& launch : execution.launcher.launches) launch.seconds = 0;
    execution.replay(setup.params, false);
    samples.push_back(std::max(total_seconds(execution.launcher.launches), 1e-9));
  }
  return timing_of(samples).median;
}

/// Student's t for 99% on both sides, to within 2% from 5 degrees of freedom on.
double t_for(double freedom) { return 2.576 + 4.9 / freedom + 11.5 / (freedom * freedom); }

double mean_of(const std::vector<double>& values) {
  return std::accumulate(values.begin(), values.end(), 0.0) / static_cast<double>(values.size());
}

/// 1 if it is surely slower, -1 if faster, and otherwise 0.
int sign_of(const Ratio& ratio) {
  const double apart = std::fabs(ratio.value - 1) * ratio.other_seconds;
  if (std::max(ratio.value, 1 / ratio.value) < least_ratio || apart < least_seconds_apart) return 0;
  return ratio.low > 1 ? 1 : ratio.high < 1 ? -1 : 0;
}

std::string verdict_on(const Ratio& ratio, bool differs) {
  if (!differs)
    return fmt::format("no difference (ratio {:.3f}, {:.3f} to {:.3f})", ratio.value, ratio.low, ratio.high);
  if (ratio.value < 1)
    return fmt::format("{:.2f}x faster ({:.2f}x to {:.2f}x)", 1 / ratio.value, 1 / ratio.high, 1 / ratio.low);
  return fmt::format("{:.2f}x slower ({:.2f}x to {:.2f}x)", ratio.value, ratio.low, ratio.high);
}

Ratio ratio_of_rounds(const Setup& own, const Setup& against, const BenchSettings& settings) {
  const double budget = settings.seconds;
  const double slice = budget / (2 * planned_rounds);
  std::vector<double> logs;
  std::vector<double> other_logs;
  for (const double start = now(); logs.size() < fewest_rounds || logs.size() % 2 == 1 || now() - start < budget;) {
    // They take turns in going first.
    const bool own_is_first = logs.size() % 2 == 0;
    double mine = own_is_first ? median_of_turn(own, settings.cold, slice) : 0;
    {
      const Timeline::Aside aside(own.timeline, "");
      other_logs.push_back(std::log(median_of_turn(against, settings.cold, slice)));
    }
    if (!own_is_first) mine = median_of_turn(own, settings.cold, slice);
    logs.push_back(std::log(mine) - other_logs.back());
  }
  const auto rounds = static_cast<double>(logs.size());
  const double mean = mean_of(logs);
  double squares = 0;
  for (const double each : logs) squares += (each - mean) * (each - mean);
  const double margin = t_for(rounds - 1) * std::sqrt(squares / (rounds - 1) / rounds);
  return {
      std::exp(mean), std::exp(mean - margin), std::exp(mean + margin), std::exp(mean_of(other_logs)), logs.size(), ""};
}

}  // namespace

Ratio time_in_turns(const Setup& own, const Setup& against, const BenchSettings& settings) {
  Ratio ratio = ratio_of_rounds(own, against, settings);
  bool differs = sign_of(ratio) != 0;
  if (differs && ratio.low < plain_ratio && ratio.high > 1 / plain_ratio) {
    const int first = sign_of(ratio);
    ratio = ratio_of_rounds(own, against, settings);
    differs = sign_of(ratio) == first;
  }
  const std::string verdict =
      differs || sign_of(ratio) == 0 ? verdict_on(ratio, differs) : "no difference that repeats";
  // Both times are of these rounds. The median of --bench is taken at another moment, and need not agree with them.
  ratio.words = fmt::format("{}: {} against {}", verdict, seconds_text(ratio.value * ratio.other_seconds),
                            seconds_text(ratio.other_seconds));
  return ratio;
}

}  // namespace clrun
