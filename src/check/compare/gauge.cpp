#include "check/compare/gauge.hpp"

#include <algorithm>

#include "base/hash.hpp"
#include "check/compare/tolerance.hpp"

namespace clrun {
namespace {

/// Runs that scatter chaotically fill all the room that they have, and so does the kernel. It may then be this many
/// times as far off as the farthest of them.
constexpr double chaos_margin = 3;
/// From this many outcomes on, the runs cannot have met them all, and what lies between them passes too.
constexpr int many_outcomes = 9;
/// The same where jumps add up.
constexpr int many_added_outcomes = 3;
/// What passes beyond the outcomes then, as a part of their span.
constexpr double span_margin = 0.25;

uint64_t bit_for(Cell outcome, bool real) {
  // The last bits of a real depend on how it was planned.
  const auto key = static_cast<uint64_t>(real ? (cell_of(real_of(outcome) + 0.0) + 0x80) >> 8U : outcome);
  return uint64_t{1} << (real ? mix(0, key) : key + mix(0, key >> 6U)) % 64;
}

void add_square(Spread& spread, double deviation, bool counts) {
  // In units of the widest, squares neither overflow nor underflow.
  if (deviation > spread.widest) {
    spread.squares *= (spread.widest / deviation) * (spread.widest / deviation);
    spread.widest = deviation;
  }
  if (counts && deviation > 0) spread.squares += (deviation / spread.widest) * (deviation / spread.widest);
}

}  // namespace

double Gauge::offset(Cell outcome, Cell want) const {
  if (!sides_.is_real()) return static_cast<double>(wide_of(outcome, want_type()) - wide_of(want, want_type()));
  return real_of(outcome) - (std::isfinite(real_of(want)) ? real_of(want) : 0);
}

bool Gauge::are_same(Cell got, Cell want) const {
  if (!sides_.is_real()) return wide_of(got, sides_.type) == wide_of(want, want_type());
  const double value = real_of(got);
  return value == round_to(real_of(want), sides_.type) || (std::isnan(value) && std::isnan(real_of(want)));
}

double Gauge::distance(Cell got, Cell want) const {
  if (!sides_.is_real()) return std::fabs(static_cast<double>(wide_of(got, sides_.type) - wide_of(want, want_type())));
  const double apart = std::fabs(real_of(got) - real_of(want));
  if (std::isfinite(apart)) return apart;
  return are_same(got, want) ? 0 : INFINITY;
}

double Gauge::scale(Cell want) const {
  const double size = std::fabs(wanted(want));
  return std::isfinite(size) ? std::max(typical, size) : typical;
}

Spread Gauge::start(const Doubt& doubt) const {
  Spread spread{.seen = bit_for(doubt.want, sides_.is_real()), .nearest = doubt.want};
  if (!std::isfinite(wanted(doubt.want))) spread.highest = -(spread.lowest = INFINITY);
  return spread;
}

void Gauge::add(Spread& spread, const Doubt& doubt, const RunSet& set, Cell value, Cell outcome) const {
  const bool is_finite = std::isfinite(wanted(doubt.want));
  // At the edge of a function's domain, rounding alone decides whether there is a value.
  if (!is_finite) outcome = value;
  const double jump = offset(outcome, doubt.want);

  if (outcome != doubt.want) {
    // A NaN or an infinity that errors have made excuses nothing. One that a plain decision chose is an outcome.
    const bool counts = std::isfinite(jump) || !is_finite || !behaviour_.decides_often;
    if (counts && distance(doubt.got, outcome) < distance(doubt.got, spread.nearest)) spread.nearest = outcome;
    // Flushing and overflow do not happen on every device, so they are no sign of what else may.
    if (set.kind != RunKind::range && std::isfinite(jump)) {
      spread.seen |= bit_for(outcome, sides_.is_real());
      spread.lowest = std::min(spread.lowest, jump);
      spread.highest = std::max(spread.highest, jump);
      if (set.kind == RunKind::rounding) spread.leaning_outcome = std::max(spread.leaning_outcome, std::fabs(jump));
    }
  }
  const double deviation = sides_.is_real() ? std::fabs(real_of(value) - real_of(outcome)) : 0;
  if (!std::isfinite(deviation)) return;
  if (set.kind == RunKind::noisy) return add_square(spread, deviation, set.first < runs::further.first);
  double& farthest = set.kind == RunKind::range ? spread.stray : spread.lean;
  farthest = std::max(farthest, deviation);
}

/// What the buffer may hold if the kernel computed something from `low` to `high`.
std::pair<double, double> Gauge::stored(double low, double high) const {
  if (sides_.step > 0) return {low - image_steps * sides_.step, high + image_steps * sides_.step};
  const std::pair nearest{round_to(low, sides_.type), round_to(high, sides_.type)};
  // A store to half may round in any direction.
  if (sides_.type != Scalar::f16 || std::isinf(nearest.first) || std::isinf(nearest.second)) return nearest;
  return {round_toward(low, -INFINITY, sides_.type), round_toward(high, INFINITY, sides_.type)};
}

bool Gauge::is_chaotic(double deviation, Cell want) const {
  // An iteration that has lost half its digits may be anywhere on its attractor.
  return deviation > scale(want) * (behaviour_.iterates ? 4 * std::sqrt(unit_of(behaviour_.format)) : 0.2);
}

Ruling Gauge::rule_on_special(const Spread& spread, const Doubt& doubt) const {
  const double want = real_of(doubt.want);
  Ruling ruling{
      .passes = are_same(doubt.got, doubt.want) || are_same(doubt.got, spread.nearest), .low = want, .high = want};
  if (spread.lowest > spread.highest) return ruling;
  const double margin = std::max(span_margin * (spread.highest - spread.lowest), least_ * std::fabs(spread.highest));
  std::tie(ruling.low, ruling.high) = stored(spread.lowest - margin, spread.highest + margin);
  ruling.passes |= real_of(doubt.got) >= ruling.low && real_of(doubt.got) <= ruling.high;
  ruling.parts_ways = true;
  ruling.width = INFINITY;
  return ruling;
}

Ruling Gauge::rule(const Spread& spread, const Doubt& doubt, int noisy_runs) const {
  const double want = wanted(doubt.want);
  if (!std::isfinite(want)) return rule_on_special(spread, doubt);

  const double scatter = spread.widest * std::sqrt(spread.squares / noisy_runs);
  const bool chaotic = is_chaotic(spread.widest, doubt.want);
  double rounding =
      std::max(least_ * std::fabs(want), spread.lean == 0 ? scatter : std::hypot(scatter, 2 * spread.lean));
  if (chaotic) rounding = std::max(rounding, chaos_margin * spread.widest);

  const int outcomes = std::popcount(spread.seen);
  const bool spans = outcomes >= (behaviour_.decides_often ? many_added_outcomes : many_outcomes);
  double below = -spread.lowest;
  double above = spread.highest;
  if (spans) {
    const double farthest = std::max(below, above);
    const double margin = span_margin * (below + above);
    double least = outcomes >= many_outcomes ? 2 * spread.leaning_outcome : 0;
    if (behaviour_.iterates && outcomes > many_added_outcomes && is_chaotic(farthest, doubt.want))
      least = chaos_margin * farthest;
    below = std::max(below + margin, least);
    above = std::max(above + margin, least);
  }

  Ruling ruling{.parts_ways = chaotic || below + above > 0, .rounding = rounding};
  if (!sides_.is_real()) {
    const double got = static_cast<double>(wide_of(doubt.got, sides_.type) - wide_of(doubt.want, want_type()));
    ruling.passes = are_same(doubt.got, spread.nearest) || (spans && got >= -below && got <= above);
    ruling.low = want - std::floor(below);
    ruling.high = want + std::floor(above);
    ruling.width = std::max({std::floor(below), std::floor(above), ruling.passes ? std::fabs(got) : 0});
    return ruling;
  }

  const double got = real_of(doubt.got);
  const auto is_within = [&](double low, double high) {
    // A result that is too small to be normal may be flushed.
    const double tiny = smallest_normal(std::max(behaviour_.format, Scalar::f32));
    const auto [least, most] = stored(low, high);
    return (got >= least && got <= most) || (std::fabs(got) < tiny && low < tiny && high > -tiny);
  };
  const double outcome = real_of(spread.nearest);
  const double around = std::max(rounding, least_ * std::fabs(outcome));
  ruling.passes = are_same(doubt.got, spread.nearest) || is_within(outcome - around, outcome + around) ||
                  (spans && is_within(want - below - rounding, want + above + rounding));
  std::tie(ruling.low, ruling.high) = stored(want - below - rounding, want + above + rounding);
  const double held = round_to(want, sides_.type);
  ruling.width = std::max(held - ruling.low, ruling.high - held);
  if (!std::isfinite(ruling.width)) ruling.width = std::max(below, above) + rounding;
  if (below + above == 0) ruling.rounding = ruling.width;
  ruling.passes |=
      spread.stray > 0 && is_within(outcome - around - 2 * spread.stray, outcome + around + 2 * spread.stray);
  if (ruling.passes && std::isfinite(got - want) && (got < ruling.low || got > ruling.high))
    ruling.width = std::max(ruling.width, std::fabs(got - want));
  return ruling;
}

}  // namespace clrun
