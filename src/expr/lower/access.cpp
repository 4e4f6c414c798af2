#include "expr/lower/access.hpp"

#include <numeric>
#include <utility>

namespace clrun {
namespace {

/// The lanes that ".x", ".zyx", ".rgb" or ".s07" picks from a vector; empty if it is no selection from `width` lanes.
std::vector<size_t> swizzle(const std::string& text, size_t width) {
  const bool numbered = text.size() > 1 && (text[0] == 's' || text[0] == 'S');
  std::string_view alphabet = text.find_first_of("xyzw") == 0 ? "xyzw" : "rgba";
  if (numbered) alphabet = "0123456789abcdef";
  std::vector<size_t> lanes;
  for (const char letter : numbered ? lowercase(text.substr(1)) : text) {
    if (alphabet.find(letter) >= width) return {};
    lanes.push_back(alphabet.find(letter));
  }
  return lanes;
}

Place element_of(Lowering& lowering, const WholeBuffer& buffer, const Syntax& syntax, size_t given) {
  Graph& graph = lowering.graph;
  const Layout& layout = buffer.contents->layout;
  const std::string& name = buffer.contents->name;
  if (given != 1 && given != layout.shape().size()) {
    syntax.site.refuse("{} has {}, but {} subscripts are given", name, counted(layout.shape().size(), "dimension"),
                       given);
  }
  Ref index = graph.integer(0);
  for (size_t axis = 0; axis < given; ++axis) {
    const Ref extent = graph.size(given == 1 ? layout.count() : layout.shape()[axis]);
    const std::string label = given == 1 ? name : fmt::format("dimension {} of {}", axis, name);
    const Syntax& subscript = syntax[axis + 1];
    index = graph.add(graph.multiply(index, extent),
                      graph.check_index(lowering.integer(subscript), extent, lowering.guard(), label, subscript.site));
  }
  return {buffer.contents, layout.count() == 0 ? graph.min(index, graph.integer(0)) : index, graph.integer(0),
          layout.type(), buffer.checked};
}

/// A lane of a vector that has been computed.
Lanes lane_of(Lowering& lowering, const Lanes& lanes, const Syntax& syntax) {
  if (lanes.size() == 1 || syntax.children.size() > 2)
    syntax.site.refuse("only a buffer, a vector or an array in a struct takes a subscript");
  Graph& graph = lowering.graph;
  const Ref index = graph.check_index(lowering.integer(syntax[1]), graph.size(lanes.size()), lowering.guard(),
                                      "the vector", syntax[1].site);
  Lane picked = lanes[0];
  for (size_t lane = 1; lane < lanes.size(); ++lane)
    picked = lowering.math(syntax.site).select(graph.apply("==", {index, graph.size(lane)}), lanes[lane], picked);
  return {picked};
}

}  // namespace

size_t element_subscripts(const Layout& layout, size_t given) {
  const size_t dimensions = layout.shape().size();
  const bool picks_lane =
      layout.type().kind() == Type::Kind::vector && given != dimensions && (given == 2 || given == dimensions + 1);
  return picks_lane ? given - 1 : given;
}

Value lower_subscript(Lowering& lowering, const Syntax& syntax) {
  Graph& graph = lowering.graph;
  const Value base = lowering.value(syntax[0]);
  if (const auto* lanes = std::get_if<Lanes>(&base)) return lane_of(lowering, *lanes, syntax);
  const auto* whole = std::get_if<WholeBuffer>(&base);
  const size_t taken = whole != nullptr ? element_subscripts(whole->contents->layout, syntax.children.size() - 1) : 0;
  Place place = whole != nullptr ? element_of(lowering, *whole, syntax, taken) : std::get<Place>(base);
  for (const Syntax& subscript : std::span(syntax.children).subspan(1 + taken)) {
    const Type::Kind kind = place.type.kind();
    if (kind != Type::Kind::array && kind != Type::Kind::vector)
      subscript.site.refuse("a {} takes no subscript", place.type.name());
    const Ref index = graph.check_index(lowering.integer(subscript), graph.size(place.type.length()), lowering.guard(),
                                        place.type.name(), subscript.site);
    place.type = Type(place.type.element());
    place.leaf = graph.add(place.leaf, graph.multiply(index, graph.size(place.type.leaves().size())));
  }
  return place;
}

Value lower_member(Lowering& lowering, const Syntax& syntax) {
  Graph& graph = lowering.graph;
  if (const std::optional<WholeBuffer> whole = lowering.buffer(syntax)) return *whole;
  const Value base = lowering.value(syntax[0]);
  const auto* place = std::get_if<Place>(&base);
  const auto part = [&](size_t leaf, const Type& type) {
    return Place{place->contents, place->index, graph.add(place->leaf, graph.size(leaf)), type, place->checked};
  };
  if (place != nullptr && place->type.kind() == Type::Kind::structure) {
    const Field* field = find_named(place->type.fields(), syntax.text);
    if (field == nullptr)
      syntax.site.refuse("{} has no field '{}'{}", place->type.name(), syntax.text,
                         suggestion(syntax.text, names_of(place->type.fields())));
    return part(field->first_leaf, field->type);
  }
  const Lanes all = lowering.read(base, syntax[0].site);
  const std::vector<size_t> picked = swizzle(syntax.text, all.size());
  if (picked.empty() || all.size() == 1)
    lowering.place_of(syntax.site).refuse("a value with {} has no '.{}'", counted(all.size(), "lane"), syntax.text);
  if (place != nullptr && picked.size() == 1) return part(picked[0], Type(all[picked[0]].type));
  Lanes lanes;
  for (const size_t lane : picked) lanes.push_back(all[lane]);
  return lanes;
}

Lanes lower_measure(Lowering& lowering, const Syntax& syntax) {
  lowering.require_arguments(syntax, syntax.text == "len" ? 1 : 2, 2);
  // An output has a length before the run, too.
  const Reading outer = std::exchange(lowering.reading, Reading::shape);
  const Value measured = lowering.value(syntax[0]);
  lowering.reading = outer;
  const auto* whole = std::get_if<WholeBuffer>(&measured);
  if (whole == nullptr) syntax[0].site.refuse("{} takes the name of a buffer", syntax.text);
  const Layout& layout = whole->contents->layout;
  size_t extent = layout.count();
  if (syntax.children.size() == 2) {
    const Shape& shape = layout.shape();
    const Ref axis = lowering.integer(syntax[1]);
    const int64_t rank = std::ssize(shape);
    if (!axis->is_constant() || !axis->range.within(-rank, rank - 1))
      syntax[1].site.refuse("the dimension must be a constant from 0 to {}, or from -1 for the last", rank - 1);
    const auto at = shape.begin() + (axis->value + rank) % rank;
    const size_t unit = syntax.text == "byte_stride" ? layout.type().size() : 1;
    extent = syntax.text == "len" ? *at : std::accumulate(at + 1, shape.end(), unit, std::multiplies());
  }
  return {{lowering.graph.size(extent), Number::integer(static_cast<int64_t>(extent)).type}};
}

}  // namespace clrun
