// The part of Bounds that tells the outcomes of a decision apart from the values between them.
#include <algorithm>

#include "check/bound.hpp"

namespace clrun {
namespace {

constexpr size_t most_decisions = 3;

/// Whether a node turns reals into whole steps: a comparison, a rounding or a cast.
bool is_decision(Ref node) {
  return node->op == Op::apply && node->builtin->takes_real && (!node->real || node->is(Role::whole)) &&
         node->builtin->name != "$bits";
}

}  // namespace

std::vector<Range> Bounds::outcomes(Ref node) {
  const Range all = range(node);
  const Refs parts = nodes_under({node});
  Refs decisions;
  for (const Ref part : parts) {
    // Sums and loops carry a range.
    if (part->op == Op::reduce || part->op == Op::nth || part->op == Op::loop) return {all};
    const auto is_known = [&](Ref below) { return std::ranges::find(decisions, below) != decisions.end(); };
    // One that follows from another goes the way that the other does.
    if (is_decision(part) && !range(part).is_point() && std::ranges::none_of(nodes_under(part->args), is_known))
      decisions.push_back(part);
    if (decisions.size() > most_decisions) return {all};
  }
  if (decisions.empty()) return {all};

  // Where an error spans several steps, everything between them can be reached.
  Ref spans_steps = graph_.integer(0);
  for (const Ref decision : decisions) {
    const Range ends = range(decision);
    spans_steps = graph_.either(
        spans_steps, graph_.less(graph_.real(1), graph_.subtract(graph_.to_real(ends.high), graph_.to_real(ends.low))));
  }
  std::vector<Range> ranges;
  for (size_t way = 0; way < size_t{1} << decisions.size(); ++way) {
    Bounds decided(graph_, precision_, worst_case_);
    Replacements chosen;
    for (size_t i = 0; i < decisions.size(); ++i) {
      const Ref end = chosen[decisions[i]] = (way >> i & 1U) != 0 ? range(decisions[i]).high : range(decisions[i]).low;
      decided.bounds_[end] = {{end, end}};
    }
    const Range outcome = decided.range(substitute(graph_, node, chosen));
    ranges.push_back(
        {graph_.select(spans_steps, all.low, outcome.low), graph_.select(spans_steps, all.high, outcome.high)});
  }
  return ranges;
}

}  // namespace clrun
