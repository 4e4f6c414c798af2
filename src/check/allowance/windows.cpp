#include "check/allowance/windows.hpp"

#include <algorithm>

#include "expr/ir/simplify.hpp"
#include "expr/run/routine.hpp"

namespace clrun {
namespace {

double size_of_step(uint64_t scale) { return std::fabs(static_cast<double>(static_cast<int64_t>(scale))); }

/// Whether `node` goes through its range with the element's indices, and is not read from a buffer.
bool follows_element(Ref node, Ref sum) {
  return node != nullptr && !node->free.empty() &&
         std::ranges::all_of(node->free, [&](Ref variable) { return sum->depends_on(variable); }) &&
         std::ranges::none_of(nodes_under({node}), [](Ref part) { return part->op == Op::load; });
}

/// Whether `place` moves with the element so little that windows of `length` values, `step` apart, interleave.
bool moves_within_window(Ref place, double step, double length, Ref sum) {
  return std::ranges::any_of(linear_terms(place), [&](const auto& term) {
    const double move = size_of_step(term.second);
    return follows_element(term.first, sum) && move < step * length && step < move * term.first->range.size();
  });
}

/// Clamps, wraps and checks of an index are looked into, as each of their operands is an index too.
bool slides_in(Ref term, const Reduction& over, Ref sum) {
  const double length = over.variable->range.size();
  Refs indices;
  for (const Ref node : nodes_under({term})) {
    if (node->op == Op::load) indices.push_back(node->index());
  }
  return std::ranges::any_of(nodes_under(indices), [&](Ref index) {
    if (index->real || !index->depends_on(over.variable)) return false;
    return moves_within_window(index, size_of_step(linear_terms(index)[over.variable]), length, sum);
  });
}

}  // namespace

bool has_sliding_window(Ref sum) {
  for (Ref level = sum; level->is_sum(); level = Reduction::of(level).body) {
    const Reduction over = Reduction::of(level);
    const bool both_ends_move =
        follows_element(over.end, sum) && moves_within_window(over.first, 1, typical_length(over), sum);
    if (both_ends_move || slides_in(over.body, over, sum)) return true;
  }
  return false;
}

}  // namespace clrun
