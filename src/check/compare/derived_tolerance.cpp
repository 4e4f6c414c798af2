#include "check/compare/derived_tolerance.hpp"

#include <algorithm>

#include "check/tolerance/thresholds.hpp"
#include "core/base/hash.hpp"

namespace clrun {
namespace {

uint64_t bit_for(Cell outcome, bool real) {
  // The last bits of a real depend on how it was planned.
  const auto key = static_cast<uint64_t>(real ? (cell_of(real_of(outcome) + 0.0) + 0x80) >> 8U : outcome);
  return uint64_t{1} << (real ? mix(0, key) : key + mix(0, key >> 6U)) % 64;
}

void add_noisy_deviation(RunStatistics& statistics, double deviation, bool is_squared) {
  // In units of the largest, squares neither overflow nor underflow.
  const auto square = [](double x) { return x * x; };
  if (deviation > statistics.noisy_deviation) {
    statistics.squares *= square(statistics.noisy_deviation / deviation);
    statistics.noisy_deviation = deviation;
  }
  if (is_squared && deviation > 0) statistics.squares += square(deviation / statistics.noisy_deviation);
}

}  // namespace

double DerivedTolerance::jump_to(Cell outcome, Cell want) const {
  if (!sides_.is_real()) return static_cast<double>(wide_of(outcome, want_type()) - wide_of(want, want_type()));
  return real_of(outcome) - (std::isfinite(real_of(want)) ? real_of(want) : 0);
}

bool DerivedTolerance::are_same(Cell got, Cell want) const {
  if (!sides_.is_real()) return wide_of(got, sides_.type) == wide_of(want, want_type());
  const double value = real_of(got);
  return value == round_to(real_of(want), sides_.type) || (std::isnan(value) && std::isnan(real_of(want)));
}

double DerivedTolerance::distance(Cell got, Cell want) const {
  if (!sides_.is_real()) return std::fabs(static_cast<double>(wide_of(got, sides_.type) - wide_of(want, want_type())));
  const double apart = std::fabs(real_of(got) - real_of(want));
  if (std::isfinite(apart)) return apart;
  return are_same(got, want) ? 0 : INFINITY;
}

double DerivedTolerance::scale(Cell want) const {
  const double size = std::fabs(wanted(want));
  return std::isfinite(size) ? std::max(typical, size) : typical;
}

RunStatistics DerivedTolerance::before_any_run(const ValuePair& pair) const {
  RunStatistics statistics{.outcome_bits = bit_for(pair.want, sides_.is_real()), .nearest_outcome = pair.want};
  if (!std::isfinite(wanted(pair.want))) statistics.highest_jump = -(statistics.lowest_jump = INFINITY);
  return statistics;
}

void DerivedTolerance::add_run(RunStatistics& statistics, const ValuePair& pair, RunKind kind, int run, Cell value,
                               Cell outcome) const {
  // At the edge of a function's domain, rounding alone decides whether there is a value.
  if (!std::isfinite(wanted(pair.want))) outcome = value;
  if (outcome != pair.want) add_outcome(statistics, pair, kind, outcome);

  const double deviation = sides_.is_real() ? std::fabs(real_of(value) - real_of(outcome)) : 0;
  const bool is_flushed = run == runs::flushing && behaviour_.flushes;
  if (!std::isfinite(deviation) && is_flushed && are_same(pair.got, value)) statistics.nearest_outcome = value;
  if (!std::isfinite(deviation)) return;
  if (kind == RunKind::noisy) return add_noisy_deviation(statistics, deviation, run < runs::further.first);
  if (run == runs::overflowing && deviation > thresholds::slight_overflow * scale(pair.want))
    return add_outcome(statistics, pair, kind, value);
  double& largest = kind == RunKind::range ? statistics.range_deviation : statistics.rounding_deviation;
  largest = std::max(largest, deviation);
}

void DerivedTolerance::add_outcome(RunStatistics& statistics, const ValuePair& pair, RunKind kind, Cell outcome) const {
  const double jump = jump_to(outcome, pair.want);
  // A NaN or an infinity that errors have made excuses nothing. One that a plain decision chose is an outcome.
  const bool excuses = std::isfinite(jump) || !std::isfinite(wanted(pair.want)) || !behaviour_.decides_often;
  if (excuses && distance(pair.got, outcome) < distance(pair.got, statistics.nearest_outcome))
    statistics.nearest_outcome = outcome;
  // Flushing and overflow do not happen on every device, so they are no sign of what else may.
  if (kind == RunKind::range || !std::isfinite(jump)) return;
  statistics.outcome_bits |= bit_for(outcome, sides_.is_real());
  statistics.lowest_jump = std::min(statistics.lowest_jump, jump);
  statistics.highest_jump = std::max(statistics.highest_jump, jump);
  if (kind == RunKind::rounding) statistics.rounding_jump = std::max(statistics.rounding_jump, std::fabs(jump));
}

AcceptedRange DerivedTolerance::rule(const RunStatistics& statistics, const ValuePair& pair, int noisy_runs) const {
  if (!std::isfinite(wanted(pair.want))) return rule_on_nan_or_infinity(statistics, pair);
  const Reach reach = reach_of_jumps(statistics, pair.want);
  AcceptedRange accepted =
      sides_.is_real() ? rule_on_real(statistics, pair, reach, rounding_tolerance(statistics, pair.want, noisy_runs))
                       : rule_on_integer(statistics, pair, reach);
  accepted.needs_further_runs = reach.below + reach.above > 0 || is_chaotic(statistics.noisy_deviation, pair.want);
  accepted.passes_in_chaos = accepted.passes && behaviour_.iterates &&
                             is_chaotic(distance(pair.got, pair.want), pair.want) &&
                             (reach.is_filled || is_chaotic(statistics.noisy_deviation, pair.want));
  return accepted;
}

bool DerivedTolerance::is_chaotic(double deviation, Cell want) const {
  // An iteration that has lost half its digits may be anywhere on its attractor.
  return deviation > scale(want) * (behaviour_.iterates ? 4 * std::sqrt(unit_of(behaviour_.format)) : 0.2);
}

/// How far a real may be from an outcome: the random errors and those that lean one way, in quadrature.
double DerivedTolerance::rounding_tolerance(const RunStatistics& statistics, Cell want, int noisy_runs) const {
  const double random = statistics.noisy_deviation * std::sqrt(statistics.squares / noisy_runs);
  const double both =
      statistics.rounding_deviation == 0 ? random : std::hypot(random, 2 * statistics.rounding_deviation);
  const double chaos =
      is_chaotic(statistics.noisy_deviation, want) ? thresholds::chaos_margin * statistics.noisy_deviation : 0;
  return std::max({least_tolerance_ * std::fabs(real_of(want)), both, chaos});
}

DerivedTolerance::Reach DerivedTolerance::reach_of_jumps(const RunStatistics& statistics, Cell want) const {
  const int outcomes = std::popcount(statistics.outcome_bits);
  const Reach met{-statistics.lowest_jump, statistics.highest_jump, false};
  if (outcomes < (behaviour_.decides_often ? thresholds::many_added_outcomes : thresholds::many_outcomes)) return met;

  const double farthest = std::max(met.below, met.above);
  const double margin = thresholds::span_margin * (met.below + met.above);
  // Jumps that all lean one way get the margin that rounding does.
  double either_way = outcomes >= thresholds::many_outcomes ? 2 * statistics.rounding_jump : 0;
  if (behaviour_.iterates && outcomes > thresholds::many_added_outcomes && is_chaotic(farthest, want))
    either_way = thresholds::chaos_margin * farthest;
  return {std::max(met.below + margin, either_way), std::max(met.above + margin, either_way), true};
}

AcceptedRange DerivedTolerance::rule_on_integer(const RunStatistics& statistics, const ValuePair& pair,
                                                const Reach& reach) const {
  const auto off = static_cast<double>(wide_of(pair.got, sides_.type) - wide_of(pair.want, want_type()));
  const double below = std::floor(reach.below);
  const double above = std::floor(reach.above);
  const bool passes =
      are_same(pair.got, statistics.nearest_outcome) || (reach.is_filled && off >= -below && off <= above);
  return {.passes = passes,
          .low = wanted(pair.want) - below,
          .high = wanted(pair.want) + above,
          .width = std::max({below, above, passes ? std::fabs(off) : 0})};
}

/// What the buffer may hold if the kernel computed something from `low` to `high`.
std::pair<double, double> DerivedTolerance::as_stored(double low, double high) const {
  if (sides_.step > 0)
    return {low - thresholds::image_steps * sides_.step, high + thresholds::image_steps * sides_.step};
  const std::pair nearest{round_to(low, sides_.type), round_to(high, sides_.type)};
  // A store to half or bfloat16 may round in any direction.
  if (sides_.type > Scalar::f16 || std::isinf(nearest.first) || std::isinf(nearest.second)) return nearest;
  return {round_toward(low, -INFINITY, sides_.type), round_toward(high, INFINITY, sides_.type)};
}

bool DerivedTolerance::may_be_stored_as(double got, double low, double high) const {
  const auto [least, most] = as_stored(low, high);
  // A result that is too small to be normal may be flushed.
  const double tiny = smallest_normal(std::max(behaviour_.format, Scalar::f32));
  return (got >= least && got <= most) || (std::fabs(got) < tiny && low < tiny && high > -tiny);
}

AcceptedRange DerivedTolerance::rule_on_real(const RunStatistics& statistics, const ValuePair& pair, const Reach& reach,
                                             double rounding) const {
  const double got = real_of(pair.got);
  const double want = real_of(pair.want);
  const double outcome = real_of(statistics.nearest_outcome);
  const double around = std::max(rounding, least_tolerance_ * std::fabs(outcome)) + 2 * statistics.range_deviation;
  const double low = want - reach.below - rounding;
  const double high = want + reach.above + rounding;

  AcceptedRange accepted{.passes = are_same(pair.got, statistics.nearest_outcome) ||
                                   may_be_stored_as(got, outcome - around, outcome + around) ||
                                   (reach.is_filled && may_be_stored_as(got, low, high))};
  std::tie(accepted.low, accepted.high) = as_stored(low, high);
  const double held = round_to(want, sides_.type);
  accepted.width = std::max(held - accepted.low, accepted.high - held);
  if (!std::isfinite(accepted.width)) accepted.width = std::max(want - low, high - want);
  accepted.rounding = reach.below + reach.above == 0 ? accepted.width : rounding;
  if (accepted.passes && std::isfinite(got - want) && (got < accepted.low || got > accepted.high))
    accepted.width = std::max(accepted.width, std::fabs(got - want));
  return accepted;
}

/// If some runs have a finite value where the reference has none, anything in their span passes too.
AcceptedRange DerivedTolerance::rule_on_nan_or_infinity(const RunStatistics& statistics, const ValuePair& pair) const {
  const bool is_met = are_same(pair.got, pair.want) || are_same(pair.got, statistics.nearest_outcome);
  if (statistics.lowest_jump > statistics.highest_jump)
    return {.passes = is_met, .low = real_of(pair.want), .high = real_of(pair.want)};
  const double margin = std::max(thresholds::span_margin * (statistics.highest_jump - statistics.lowest_jump),
                                 least_tolerance_ * std::fabs(statistics.highest_jump));
  const auto [low, high] = as_stored(statistics.lowest_jump - margin, statistics.highest_jump + margin);
  return {.passes = is_met || (real_of(pair.got) >= low && real_of(pair.got) <= high),
          .needs_further_runs = true,
          .low = low,
          .high = high,
          .width = INFINITY};
}

}  // namespace clrun
