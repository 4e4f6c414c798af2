#include "job/data/formula.hpp"

#include "core/base/hash.hpp"
#include "core/base/limits.hpp"
#include "expr/lower/lowering.hpp"
#include "job/data/elements.hpp"

namespace clrun {
namespace {

constexpr std::string_view index_letters = "ijklmnop";
static_assert(index_letters.size() >= limits::dimensions);

Ref lower_leaf(Lowering& lowering, const LeafSource& source, Scalar type, const Space& space) {
  const Site& site = source.syntax->site;
  for (const Ref index : space.variables) {
    const Syntax* use = find_name(*source.syntax, index->label);
    if (use != nullptr && lowering.scope.constants.contains(index->label))
      use->site.refuse("'{}' is both an index of this buffer and a param or loop variable; rename that", index->label);
  }
  const Lowering::Nested nested(lowering);
  for (size_t depth = 0; depth < source.positions.size() && space.variables.size() + depth < index_letters.size();
       ++depth) {
    const std::string letter(1, index_letters[space.variables.size() + depth]);
    if (!lowering.scope.constants.contains(letter) && !lowering.scope.buffers.contains(letter))
      lowering.bind(letter, Lanes{{lowering.graph.size(source.positions[depth])}});
  }
  const Lanes lanes = lowering.lanes(*source.syntax);
  const Lane& lane = lanes[source.pick(lanes.size())];
  return site.blame([&] { return Arithmetic(lowering.graph, nullptr, site).cast(lane, type).node; });
}

}  // namespace

LoweredFormula lower_formula(const Data& formula, const Layout& layout, const Scope& scope, uint64_t key,
                             Graph& graph) {
  Space space;
  Lowering lowering(graph, scope);
  for (const size_t extent : layout.shape()) {
    const std::string index(1, index_letters[space.variables.size()]);
    lowering.bind(index, Lanes{{space.variables.emplace_back(graph.counter(index, extent))}});
  }
  Refs leaves;
  for (const LeafSource& source : leaf_sources(formula, layout.type())) {
    const Scalar type = layout.type().leaves()[leaves.size()].scalar;
    lowering.random = {mix(key, leaves.size()), space.position(graph), type};
    leaves.push_back(source.syntax == nullptr ? graph.constant(0, is_float(type))
                                              : lower_leaf(lowering, source, type, space));
  }
  return {space, leaves};
}

}  // namespace clrun
