#include "expr/ir/space.hpp"

#include <algorithm>

#include "expr/ir/simplify.hpp"

namespace clrun {

Shape Space::shape() const {
  Shape shape;
  for (const Ref variable : variables) shape.push_back(static_cast<size_t>(variable->range.size()));
  return shape;
}

double Space::volume() const {
  double volume = 1;
  for (const Ref variable : variables) volume *= variable->range.size();
  return volume;
}

Ref Space::position(Graph& graph) const {
  Ref position = graph.integer(0);
  for (const Ref variable : variables) {
    const Ref extent = graph.size(static_cast<size_t>(variable->range.size()));
    position =
        graph.add(graph.multiply(position, extent), graph.subtract(variable, graph.integer(variable->range.low)));
  }
  return position;
}

double typical_length(const Reduction& over) {
  if (const std::optional<int64_t> length = constant_difference(over.end, over.first))
    return static_cast<double>(std::max<int64_t>(*length, 0));
  // Bounds that are read from a buffer have the range of their type, which says nothing.
  const double most = over.variable->range.size();
  return most < 0x1p30 ? most / 2 : unknown_length;
}

}  // namespace clrun
