#include "check/compare/blind_sums.hpp"

#include <algorithm>
#include <numeric>

namespace clrun {
namespace {

/// `nodes` at one value of each free variable that is too wide to go through, such as that of an enclosing sum over a
/// range which is read from a buffer. False if one is a loop's, which has no value outside it.
bool pin_wide_variables(Graph& graph, const Space& space, const Refs& free, Refs& nodes) {
  constexpr double widest = 1 << 24;
  Replacements pinned;
  for (const Ref variable : free) {
    if (variable->real) return false;
    if (variable->range.size() > widest && std::ranges::count(space.variables, variable) == 0)
      pinned[variable] = graph.integer(std::clamp<Cell>(0, variable->range.low, variable->range.high));
  }
  for (Ref& node : nodes) node = substitute(graph, node, pinned);
  return true;
}

/// The position of `rows` at which `count` is largest, and that count.
std::pair<size_t, Cell> longest_row(Evaluator& evaluator, const Space& rows, Ref count) {
  if (count->is_constant()) return {0, count->value};
  std::pair<size_t, Cell> longest{0, 0};
  Interpreter interpreter = evaluator.compile(rows, {count}, Faults::ignore);
  constexpr size_t batch = size_t{1} << 20;
  for (size_t first = 0; first < rows.size(); first += batch) {
    std::vector<size_t> positions(std::min(batch, rows.size() - first));
    std::iota(positions.begin(), positions.end(), first);
    const std::vector<Cell> counts = interpreter.values_at(positions);
    const auto most = std::ranges::max_element(counts);
    if (*most > longest.second) longest = {positions[static_cast<size_t>(most - counts.begin())], *most};
  }
  return longest;
}

}  // namespace

uint64_t longest_blind_sum(const PreparedCheck& subject) {
  if (!subject.is_derived()) return 0;
  Precision& precision = subject.model.precision;
  Sums sums(subject.graph(), subject.model);
  uint64_t longest = 0;
  for (const Ref sum : nodes_under(subject.claim.roots())) {
    if (!sum->is_sum() || !sum->real) continue;
    const Scalar format = precision.of(sum, precision.usual());
    const auto fewest = static_cast<Cell>(std::sqrt(0.5 / unit_of(format)));
    if (sums.count(sum)->range.high < fewest) continue;
    Refs nodes{sum, sums.count(sum), sums.is_blind(sum, format)};
    if (!pin_wide_variables(subject.graph(), subject.claim.space, sum->free, nodes)) continue;
    // Simplifying may have dropped a variable from one node that another still has.
    Space rows{nodes[0]->free};
    for (const Ref node : {nodes[1], nodes[2]}) {
      std::ranges::copy_if(node->free, std::back_inserter(rows.variables),
                           [&](Ref variable) { return std::ranges::count(rows.variables, variable) == 0; });
    }
    if (rows.volume() == 0 || rows.volume() > std::max(subject.claim.space.volume(), 0x1p24)) continue;
    // Only the longest of them is added up again.
    Evaluator evaluator = subject.evaluator;
    const auto [row, count] = longest_row(evaluator, rows, nodes[1]);
    if (count >= fewest && evaluator.values_at(rows, {nodes[2]}, {&row, 1})[0] != 0)
      longest = std::max(longest, static_cast<uint64_t>(count));
  }
  return longest;
}

}  // namespace clrun
