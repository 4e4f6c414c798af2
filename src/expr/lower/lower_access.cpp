// The part of Lowering that reaches into buffers: subscripts, lanes and fields.
#include <algorithm>
#include <utility>

#include "expr/lower/lower.hpp"

namespace clrun {
namespace {

using Kind = Syntax::Kind;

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

}  // namespace

std::optional<WholeBuffer> Lowering::buffer(const Syntax& syntax) {
  const auto is_buffer = [&](const std::string& name) { return !is_bound(name) && contains(scope_.buffers, name); };
  if (syntax.kind == Kind::name && is_buffer(syntax.text)) return open(syntax, reading);
  if (syntax.kind != Kind::member || is_bound(syntax[0].text)) return std::nullopt;
  const bool before = syntax[0].is(Kind::name, "before");
  if (!before && !syntax[0].is(Kind::name, "after")) return std::nullopt;
  if (!contains(scope_.buffers, syntax.text))
    syntax.site.refuse("there is no buffer '{}'{}", syntax.text, suggestion(syntax.text, scope_.buffers));
  return open(syntax, before ? Reading::before : std::max(reading, Reading::after));
}

WholeBuffer Lowering::open(const Syntax& name, Reading how) {
  ContentsPtr contents = how < Reading::after ? scope_.contents(name.text, Moment::before) : nullptr;
  if (!contents && how == Reading::before) {
    name.site.refuse("{0} is an output, so it held nothing before the run; write after.{0} for what the kernel wrote",
                     name.text);
  }
  return {contents ? contents : scope_.contents(name.text, Moment::after), how == Reading::checked};
}

Lanes Lowering::read(const Value& value, const Site& site) {
  if (const auto* whole = std::get_if<WholeBuffer>(&value)) {
    place_of(site).refuse("{0} is a whole buffer; write {0}[i] for an element, or sum({0})", whole->contents->name);
  }
  const auto* place = std::get_if<Place>(&value);
  return place == nullptr ? std::get<Lanes>(value) : read(*place, place->contents->poison ? faults_on_poison : 0, site);
}

Lanes Lowering::read(const Place& place, uint8_t flags, const Site& site) {
  if (place.checked && place.contents->coverage) flags |= records_coverage;
  Lanes lanes;
  for (const Leaf& leaf : place.type.leaves()) {
    const Ref number = graph_.add(place.leaf, graph_.size(lanes.size()));
    lanes.push_back({graph_.load(place.contents, place.index, number, flags, guard_, place_of(site)), leaf.scalar});
  }
  return lanes;
}

Place Lowering::element(const WholeBuffer& buffer, const Syntax& syntax) {
  const Layout& layout = buffer.contents->layout;
  const std::string& name = buffer.contents->name;
  const size_t given = syntax.children.size() - 1;
  if (given != 1 && given != layout.shape().size()) {
    syntax.site.refuse("{} has {}, but {} subscripts are given", name, counted(layout.shape().size(), "dimension"),
                       given);
  }
  Ref index = graph_.integer(0);
  for (size_t axis = 0; axis < given; ++axis) {
    const Ref extent = graph_.size(given == 1 ? layout.count() : layout.shape()[axis]);
    const std::string label = given == 1 ? name : fmt::format("dimension {} of {}", axis, name);
    const Syntax& subscript = syntax[axis + 1];
    index = graph_.add(graph_.multiply(index, extent),
                       graph_.check_index(integer(subscript), extent, guard_, label, subscript.site));
  }
  return {buffer.contents, layout.count() == 0 ? graph_.min(index, graph_.integer(0)) : index, graph_.integer(0),
          layout.type(), buffer.checked};
}

Value Lowering::subscript(const Syntax& syntax) {
  const Value base = value(syntax[0]);
  if (const auto* whole = std::get_if<WholeBuffer>(&base)) return element(*whole, syntax);
  if (!std::holds_alternative<Place>(base))
    syntax.site.refuse("only a buffer or an array in a struct takes a subscript");
  Place place = std::get<Place>(base);
  for (const Syntax& subscript : std::span(syntax.children).subspan(1)) {
    const Type::Kind kind = place.type.kind();
    if (kind != Type::Kind::array && kind != Type::Kind::vector)
      subscript.site.refuse("a {} takes no subscript", place.type.name());
    const Ref index = graph_.check_index(integer(subscript), graph_.size(place.type.length()), guard_,
                                         place.type.name(), subscript.site);
    place.type = Type(place.type.element());
    place.leaf = graph_.add(place.leaf, graph_.multiply(index, graph_.size(place.type.leaves().size())));
  }
  return place;
}

Value Lowering::member(const Syntax& syntax) {
  if (const std::optional<WholeBuffer> whole = buffer(syntax)) return *whole;
  const Value base = value(syntax[0]);
  const auto* place = std::get_if<Place>(&base);
  const auto part = [&](size_t leaf, const Type& type) {
    return Place{place->contents, place->index, graph_.add(place->leaf, graph_.size(leaf)), type, place->checked};
  };
  if (place != nullptr && place->type.kind() == Type::Kind::structure) {
    const Field* field = find_named(place->type.fields(), syntax.text);
    if (field == nullptr)
      syntax.site.refuse("{} has no field '{}'{}", place->type.name(), syntax.text,
                         suggestion(syntax.text, names_of(place->type.fields())));
    return part(field->first_leaf, field->type);
  }
  const Lanes all = read(base, syntax[0].site);
  const std::vector<size_t> picked = swizzle(syntax.text, all.size());
  if (picked.empty() || all.size() == 1)
    place_of(syntax.site).refuse("a value with {} has no '.{}'", counted(all.size(), "lane"), syntax.text);
  if (place != nullptr && picked.size() == 1) return part(picked[0], Type(all[picked[0]].type));
  Lanes lanes;
  for (const size_t lane : picked) lanes.push_back(all[lane]);
  return lanes;
}

Lanes Lowering::length(const Syntax& syntax) {
  require_arguments(syntax, 1, 2);
  // An output has a length before the run, too.
  const Reading outer = std::exchange(reading, Reading::after);
  const Value measured = value(syntax[0]);
  reading = outer;
  const auto* whole = std::get_if<WholeBuffer>(&measured);
  if (whole == nullptr) syntax[0].site.refuse("len takes the name of a buffer");
  const Layout& layout = whole->contents->layout;
  size_t extent = layout.count();
  if (syntax.children.size() == 2) {
    const Ref axis = integer(syntax[1]);
    const auto last = static_cast<int64_t>(layout.shape().size()) - 1;
    if (!axis->is_constant() || !axis->range.within(0, last))
      syntax[1].site.refuse("the dimension must be a constant from 0 to {}", last);
    extent = layout.shape()[static_cast<size_t>(axis->value)];
  }
  return {{graph_.size(extent), Number::integer(static_cast<int64_t>(extent)).type}};
}

}  // namespace clrun
