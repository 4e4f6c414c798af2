#include "job/data/elements.hpp"

#include <algorithm>

#include "expr/evaluate.hpp"

namespace clrun {
namespace {

/// Calls `visit` with the sources of each element of an array, after noting their position.
void for_each_position(const Type& array, std::span<LeafSource> sources,
                       const std::function<void(std::span<LeafSource>)>& visit) {
  const size_t leaves = array.element().leaves().size();
  for (size_t leaf = 0; leaf < sources.size(); ++leaf) sources[leaf].positions.push_back(leaf / leaves);
  for (size_t first = 0; first < sources.size(); first += leaves) visit(sources.subspan(first, leaves));
}

void add_positions(const Type& type, std::span<LeafSource> sources) {
  for (const Field& field : type.fields())
    add_positions(field.type, sources.subspan(field.first_leaf, field.type.leaves().size()));
  if (type.kind() == Type::Kind::array)
    for_each_position(type, sources, [&](std::span<LeafSource> part) { add_positions(type.element(), part); });
}

void add_sources(const Data& data, const Type& type, std::span<LeafSource> sources) {
  if (data.kind == Data::Kind::value) {
    for (size_t leaf = 0; leaf < sources.size(); ++leaf)
      sources[leaf] = {&data.value, leaf, sources.size(), sources[leaf].positions};
    return add_positions(type, sources);
  }
  // One object stands for every struct of an array.
  if (data.kind == Data::Kind::object && type.kind() == Type::Kind::array)
    return for_each_position(type, sources,
                             [&](std::span<LeafSource> part) { add_sources(data, type.element(), part); });
  const bool is_struct = type.kind() == Type::Kind::structure;
  if (is_struct != (data.kind == Data::Kind::object) || type.kind() == Type::Kind::scalar) {
    data.location.refuse("a {} is not written as {}", type.name(),
                         data.kind == Data::Kind::list ? "a list" : "an object");
  }
  if (!is_struct && data.items.size() != type.length())
    data.location.refuse("a {} has {} values, not {}", type.name(), type.length(), data.items.size());
  for (size_t i = 0; i < data.items.size(); ++i) {
    const Data& item = data.items[i];
    const Field* field = is_struct ? find_named(type.fields(), item.name) : nullptr;
    if (is_struct && field == nullptr)
      item.location.refuse("{} has no field '{}'{}", type.name(), item.name,
                           suggestion(item.name, names_of(type.fields())));
    const Type& part = is_struct ? field->type : type.element();
    add_sources(item, part,
                sources.subspan(is_struct ? field->first_leaf : i * part.leaves().size(), part.leaves().size()));
  }
}

/// What one item of a list of values is: a struct, or else one lane.
Type item_type(const Type& type) { return type.is_numeric() ? Type(type.scalar()) : type; }

Shape shape_of(const Data& data) {
  if (data.kind != Data::Kind::list) return {};
  Shape shape = data.items.empty() ? Shape{} : shape_of(data.items[0]);
  for (const Data& item : data.items) {
    if (&item != data.items.data() && shape_of(item) != shape)
      item.location.refuse("this item is not of the same size as the first in its list");
  }
  shape.insert(shape.begin(), data.items.size());
  return shape;
}

void for_each_item(const Data& data, const std::function<void(const Data&)>& visit) {
  if (data.kind != Data::Kind::list) return visit(data);
  for (const Data& inner : data.items) for_each_item(inner, visit);
}

}  // namespace

size_t LeafSource::pick(size_t count) const {
  if (count != 1 && count != lanes) syntax->site.refuse("this has {} lanes, where {} are needed", count, lanes);
  return lane % count;
}

std::vector<LeafSource> leaf_sources(const Data& data, const Type& type) {
  std::vector<LeafSource> sources(type.leaves().size());
  add_sources(data, type, sources);
  return sources;
}

std::vector<Cell> evaluate_element(const Data& data, const Type& type, const Scope& scope) {
  std::vector<Cell> cells;
  for (const LeafSource& source : leaf_sources(data, type)) {
    const Scalar scalar = type.leaves()[cells.size()].scalar;
    Cell& cell = cells.emplace_back();
    if (source.syntax == nullptr) continue;
    const std::vector<Number> lanes = evaluate_lanes(*source.syntax, scope, is_float(scalar));
    const Number& value = lanes[source.pick(lanes.size())];
    cell = source.syntax->site.blame([&] { return value.fitted(scalar).cell; });
  }
  return cells;
}

Layout layout_of_values(const Data& data, const Type& type) { return {item_type(type), shape_of(data)}; }

std::vector<Cell> evaluate_values(const Data& data, const Type& type, const Scope& scope) {
  std::vector<Cell> cells;
  const Type item = item_type(type);
  for_each_item(data, [&](const Data& element) {
    std::ranges::copy(evaluate_element(element, item, scope), std::back_inserter(cells));
  });
  return cells;
}

size_t check_values(const Data& data, const Type& type, const Scope& scope) {
  const Type item = item_type(type);
  size_t count = 0;
  for_each_item(data, [&](const Data& element) {
    for (const LeafSource& source : leaf_sources(element, item)) {
      if (source.syntax != nullptr) (void)source.pick(outline_lanes(*source.syntax, scope).size());
      ++count;
    }
  });
  return count;
}

}  // namespace clrun
