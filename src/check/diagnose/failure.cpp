#include "check/diagnose/failure.hpp"

#include "core/data/poison.hpp"

namespace clrun {

Sample Failure::sample(size_t value) {
  const size_t position = value / lanes();
  const size_t lane = value % lanes();
  const Sides& sides = subject.reference.lanes[lane];
  Scalar type = sides.is_real() && !is_float(sides.type) ? Scalar::f64 : sides.type;
  // A real that the check computes is shown with as many digits as the kernel has.
  if (sides.is_real() && !claim.target) type = std::max(subject.reference.behaviour.format, Scalar::f32);
  if (const auto known = comparison_.first_wrong().find(value); known != comparison_.first_wrong().end()) {
    const auto& [pair, accepted] = known->second;
    return {{type, pair.got}, {type, pair.want}, accepted.low, accepted.high};
  }

  if (!sampler_) {
    Refs outputs;
    for (size_t each = 0; each < lanes(); ++each) {
      const Sides& of_lane = subject.reference.lanes[each];
      outputs.insert(outputs.end(), {of_lane.got, of_lane.want, subject.tolerances[each].width(graph(), of_lane)});
    }
    sampler_.emplace(subject.evaluator.compile(claim.space, outputs, Faults::ignore));
  }
  if (claim.streams) claim.target->contents->focus(position, 1);
  const std::vector<Cell> cells = sampler_->values_at({&position, 1});
  const Number want{type, cells[3 * lane + 1]};
  const double width = subject.is_derived()
                           ? comparison_.sample().usual_tolerances[lane] * tolerance(lane).scale(want.cell)
                           : real_of(cells[3 * lane + 2]);
  const double stored = is_float(sides.type) ? round_to(want.as_real(), sides.type) : want.as_real();
  return {{type, cells[3 * lane]},
          want,
          std::min(want.as_real() - width, stored),
          std::max(want.as_real() + width, stored)};
}

bool Failure::is_unwritten(size_t value) const {
  Poison* poison = claim.poison();
  if (poison == nullptr) return false;
  const Ref loaded = claim.left[value % lanes()].node;
  const std::vector<Cell> cells = evaluate_at(value / lanes(), {loaded, loaded->index(), loaded->leaf()});
  const auto leaf = static_cast<size_t>(cells[2]);
  return cells[0] == poison->cell(leaf) && poison->confirm(static_cast<size_t>(cells[1]), leaf);
}

std::vector<Cell> Failure::evaluate_at(size_t position, const Refs& nodes) const {
  Interpreter interpreter = subject.evaluator.compile(claim.space, nodes, Faults::ignore, 1);
  if (claim.streams) claim.target->contents->focus(position, 1);
  return interpreter.values_at({&position, 1});
}

}  // namespace clrun
