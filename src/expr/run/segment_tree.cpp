#include "expr/run/segment_tree.hpp"

#include <algorithm>

namespace clrun {

Array segment_tree_over(const Array& leaves, const Builtin& combiner) {
  const size_t count = leaves.layout.count();
  Array tree = make_cells(2 * count, combiner.gives_real);
  Cell* nodes = cells_of(tree);
  // As written, a reduction starts from its identity: a lone -0 adds up to 0, and the least of one NaN is infinity.
  std::fill_n(nodes + count, count, identity_of(combiner));
  combiner.run({nodes + count, {nodes + count, cells_of(leaves)}, count, Scalar::i64});
  for (size_t node = count; node-- > 1;)
    nodes[node] = run_once(combiner, {nodes[2 * node], nodes[2 * node + 1]}, Scalar::i64);
  return tree;
}

Cell query_segment_tree(const Builtin& combiner, std::span<const Cell> tree, size_t first, size_t end) {
  std::array<Cell, 128> parts;  // NOLINT(*-member-init): only what is written is read
  size_t count = 0;
  for (first += tree.size() / 2, end += tree.size() / 2; first < end; first /= 2, end /= 2) {
    if (first % 2 == 1) parts[count++] = tree[first++];
    if (end % 2 == 1) parts[count++] = tree[--end];
  }
  return count == 0 ? identity_of(combiner) : combine_all(combiner, parts.data(), count);
}

}  // namespace clrun
