#pragma once

#include <functional>

#include "expr/ir/graph.hpp"

namespace clrun {

/// Gives one value of the element at `index`, as its type holds it.
using Recipe = std::function<Ref(Graph& graph, Ref index, size_t leaf)>;

/// Contents that a recipe makes block by block, each time they are needed, so that they take no memory.
/// `resolution` is that of their floats, if it is known without a look at them.
ContentsPtr generated_contents(const std::string& name, const Layout& layout, Recipe recipe,
                               std::optional<double> resolution);

/// Computes `leaves`, one for each value of an element, over some combinations of `variables`, into consecutive
/// elements at `to`.
void write_elements(Graph& graph, const Refs& variables, const Refs& leaves, const Type& type, size_t first,
                    size_t count, std::byte* to);

}  // namespace clrun
