#include "expr/run/cost.hpp"

#include <algorithm>

#include "core/base/parallel.hpp"
#include "expr/run/routine.hpp"

namespace clrun {

double operations_per_second() { return 2e9 * static_cast<double>(thread_count()); }

void Cost::add(const Space& space, const Refs& nodes, double times, double rounds) {
  const Routine routine = schedule(space.variables, nodes);
  const double all = (routine.cost + 1) * times * rounds;
  operations += all;
  depth += routine.cost * rounds;
  passes += rounds;
  if (all <= costliest_operations) return;
  costliest_operations = all;
  costliest_times = times * rounds;
  const auto most = std::ranges::max_element(routine.code, {}, &Routine::Instruction::cost);
  costliest = most == routine.code.end() || most->inner.empty() ? nullptr : most->node;
}

void Cost::add(const std::vector<TablePtr>& tables, double rounds) {
  constexpr double operations_to_sort = 100;
  for (const TablePtr& table : tables) {
    const Stage::Work& work = table->stage().work;
    const auto size = static_cast<double>(table->layout.values());
    if (const auto* again = std::get_if<stage::Rounds>(&work)) {
      const auto count = static_cast<double>(again->count);
      add(again->each, count);
      add(again->store.space, again->store.nodes(), again->store.space.volume(), count);
      cells += again->start ? count * size : size;
      continue;
    }
    cells += size * rounds;
    all_tables += size;
    largest_table = std::max(largest_table, size);
    if (const auto* fill = std::get_if<stage::Fill>(&work)) {
      add(fill->space, {fill->value}, size, rounds);
    } else if (const auto* forbid = std::get_if<stage::Forbid>(&work)) {
      add(forbid->space, {forbid->truth}, forbid->space.volume(), rounds);
    } else if (const auto* product = std::get_if<stage::MatrixProduct>(&work)) {
      multiply_adds += size * static_cast<double>(product->depth) * rounds;
      passes += rounds;
    } else {
      operations += (std::holds_alternative<stage::Tree>(work) ? 2 : operations_to_sort) * size * rounds;
    }
  }
}

double Cost::seconds_on_host() const {
  constexpr double multiply_adds_per_operation = 5;
  constexpr double operations_per_cell = 2;
  return (operations + multiply_adds / multiply_adds_per_operation + operations_per_cell * cells) /
         operations_per_second();
}

std::string Cost::reason() const {
  if (multiply_adds > operations) return fmt::format("its matrix products have {:.2g} terms", multiply_adds);
  const double each = costliest_operations / costliest_times;
  if (costliest == nullptr || costliest->op == Op::loop)
    return fmt::format("{} about {:.2g} operations for each of {:.2g} values",
                       costliest == nullptr ? "it takes" : "a loop takes", each, costliest_times);
  return fmt::format(
      "the range of {} takes about {:.2g} operations for each of {:.2g} values, and they share none of them",
      Reduction::of(costliest).variable->label, each, costliest_times);
}

}  // namespace clrun
