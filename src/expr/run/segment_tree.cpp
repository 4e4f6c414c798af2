#include "expr/run/segment_tree.hpp"

#include <algorithm>
#include <tuple>

namespace clrun {

void build_segment_tree(const Array& leaves, const Builtin& combiner, Cell* nodes) {
  const size_t count = leaves.layout.count();
  // As written, a reduction starts from its identity: a lone -0 adds up to 0, and the least of one NaN is infinity.
  std::fill_n(nodes + count, count, identity_of(combiner));
  combiner.run({nodes + count, {nodes + count, cells_of(leaves)}, count, Scalar::i64});
  // A stretch of nodes whose children are all made can be combined at once.
  std::array<std::array<Cell, 512>, 2> children{};
  for (size_t end = count; end > 1;) {
    const size_t first = end - std::min(children[0].size(), end / 2);
    for (size_t node = first; node < end; ++node)
      std::tie(children[0][node - first], children[1][node - first]) = std::pair(nodes[2 * node], nodes[2 * node + 1]);
    combiner.run({nodes + first, {children[0].data(), children[1].data()}, end - first, Scalar::i64});
    end = first;
  }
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
