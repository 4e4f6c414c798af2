#pragma once

#include "expr/plan/stage.hpp"

namespace clrun {

/// A binary tree in which node n combines the nodes 2n and 2n + 1, and the leaves are the second half. Any range is a
/// few of its nodes: with 8 leaves, 1..7 is the nodes 9, 5, 6 and 14. Unlike differences of prefix sums it serves any
/// combiner, and neither cancels nor spreads an infinity.
void build_segment_tree(const Array& leaves, const Builtin& combiner, Cell* nodes);

/// Combines the leaves first..end of such a tree.
Cell query_segment_tree(const Builtin& combiner, std::span<const Cell> tree, size_t first, size_t end);

}  // namespace clrun
