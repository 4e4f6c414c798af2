#include "check/compare/floors.hpp"

#include <algorithm>

#include "check/compare/sample.hpp"

namespace clrun {

std::vector<Floor> floors_for(const PreparedCheck& subject) {
  constexpr size_t fewest_positions = 4096;
  constexpr double least_work = 1 << 24;
  constexpr size_t sample_size = 32;
  constexpr double widest_part = 5e-4;
  constexpr double worthwhile_gain = 1.5;
  Reference& reference = subject.reference;
  const Space& space = subject.claim.space;
  std::vector<Floor> floors(subject.lanes());
  if (!subject.is_derived() || !subject.claim.target || space.size() < fewest_positions ||
      reference.fixed_cost() + schedule(space.variables, reference.wants()).cost * space.volume() < least_work)
    return floors;

  // Tables that are made with faults ignored must not serve the first pass.
  Evaluator evaluator = subject.evaluator;
  const std::vector<size_t> positions = spread_over(space.size(), sample_size);
  for (size_t lane = 0; lane < floors.size(); ++lane) {
    Refs nodes = reference.floors_of(lane);
    if (nodes.empty()) continue;
    nodes.insert(nodes.begin(), {subject.claim.where, reference.lanes[lane].want});
    const std::vector<Cell> cells = evaluator.values_at(space, nodes, positions);
    std::vector<double> sizes;
    std::vector<bool> adds_much(nodes.size());
    for (size_t row = 0; row < cells.size(); row += nodes.size()) {
      if (cells[row] == 0) continue;
      const double least = reference.least_tolerances[lane] * sizes.emplace_back(std::fabs(real_of(cells[row + 1])));
      for (size_t i = 2; i < nodes.size(); ++i)
        adds_much[i] = adds_much[i] || real_of(cells[row + i]) > worthwhile_gain * least;
    }
    Floor& floor = floors[lane];
    floor.at_most = widest_part * typical_of(sizes);
    for (size_t i = 2; i < nodes.size(); ++i) {
      if (adds_much[i]) floor.amount = floor.amount == nullptr ? nodes[i] : subject.graph().max(floor.amount, nodes[i]);
    }
  }
  return floors;
}

}  // namespace clrun
