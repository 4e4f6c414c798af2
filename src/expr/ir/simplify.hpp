#pragma once

#include <map>
#include <optional>

#include "expr/ir/graph.hpp"

// What can be known about integers before any data is read. It removes most index checks and sizes tables.
namespace clrun {

/// The values that a node can take, from those of its arguments.
Interval range_of(const Node& node);

/// A simpler node with the same value and the same faults, or null. Identities such as x * 1 and x + 0 are used on
/// integers alone, where they hold even as values wrap; a real keeps its NaN, its sign of zero and its rounding.
Ref simplified(Graph& graph, const Node& node);

/// end - first, if that is the same whatever the variables are.
std::optional<int64_t> constant_difference(Ref end, Ref first);

/// An integer as a sum of multiples of other nodes, modulo 2^64. Null stands for the constant 1.
std::map<Ref, uint64_t> linear_terms(Ref node);

/// Whether `index` changes by a fixed step with `variable`, leaving checks aside.
bool moves_with(Ref index, Ref variable);

/// Whether `index` grows by 1 with `variable`, leaving clamps and checks aside.
bool steps_with(Ref index, Ref variable);

}  // namespace clrun
