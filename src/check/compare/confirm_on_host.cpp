#include "check/compare/confirm_on_host.hpp"

#include "expr/audit.hpp"

namespace clrun {
namespace {

/// `got` and `want`.
std::vector<Cell> sides_at(const PreparedCheck& subject, size_t value) {
  const size_t position = value / subject.lanes();
  const Sides& sides = subject.reference.lanes[value % subject.lanes()];
  if (subject.claim.streams) subject.claim.target->contents->focus(position, 1);
  return subject.evaluator.values_at(subject.claim.space, {sides.got, sides.want}, {&position, 1});
}

}  // namespace

void confirm_on_host(const Comparison& comparison, std::span<const size_t> values, const PreparedCheck& on_host) {
  SecondPass second_pass(on_host.evaluator, on_host.claim.space, on_host.reference);
  std::vector<ValuePair> judged;
  for (const size_t value : values) {
    const size_t lane = value % on_host.lanes();
    const double typical = second_pass.tolerances[lane].typical = comparison.tolerance(lane).typical;
    const std::vector<Cell> theirs = sides_at(comparison.subject(), value);
    const std::vector<Cell> ours = sides_at(on_host, value);
    const Scalar type = on_host.reference.lanes[lane].is_real() ? Scalar::f64 : Scalar::i64;
    // However little the two differ, that must not be what makes the value wrong.
    const double error = comparison.tolerance(lane).distance(theirs[0], theirs[1]);
    for (size_t side = 0; side < 2; ++side) {
      const Number device{type, theirs[side]};
      const Number host{type, ours[side]};
      const bool agrees = is_float(type) && agree(host.as_real(), device.as_real(), typical) &&
                          !(2 * std::fabs(host.as_real() - device.as_real()) > error);
      if (device != host && !agrees)
        throw Disagreement(fmt::format("it got {} where the host gets {}", device.text(), host.text()));
    }
    if (const auto had_runs = comparison.first_wrong().find(value); had_runs != comparison.first_wrong().end())
      judged.push_back(had_runs->second.first);
  }
  // Each run of a long "repeat" would take the host as long as the whole check.
  constexpr double most_work = 1 << 28;
  if (on_host.reference.fixed_cost() > most_work) return;
  for (const AcceptedRange& accepted : second_pass.rule(judged, -1)) {
    if (accepted.passes) throw Disagreement("it allowed less than the host does");
  }
}

}  // namespace clrun
