#include "job/slice.hpp"

#include <algorithm>
#include <numeric>

#include "expr/evaluate.hpp"

namespace clrun {
namespace {

Slice::Range parse_range(std::string_view text) {
  const auto bound = [](std::string_view part) {
    return trim(part).empty() ? std::nullopt : std::optional(parse_expression(std::string(trim(part)), {}));
  };
  const size_t dots = text.find("..");
  const size_t mark =
      dots != std::string_view::npos || text.find('?') != std::string_view::npos ? dots : text.find(':');
  if (mark == std::string_view::npos) return {parse_expression(std::string(trim(text)), {}), std::nullopt, true};
  return {bound(text.substr(0, mark)), bound(text.substr(mark + (mark == dots ? 2 : 1))), false};
}

std::vector<size_t> leaves_at(const std::string& path, const Type& type) {
  std::vector<size_t> found;
  for (size_t leaf = 0; leaf < type.leaves().size(); ++leaf) {
    const std::string& own = type.leaves()[leaf].path;
    if (own == path || own.starts_with(path + ".") || own.starts_with(path + "[")) found.push_back(leaf);
  }
  return found;
}

}  // namespace

Slice parse_slice(std::string_view text) {
  Slice slice;
  slice.text = trim(text);
  std::string_view rest = slice.text;
  slice.name = trim(rest.substr(0, rest.find('[')));
  if (!is_identifier(slice.name)) refuse("{} is no buffer or part of one, such as y, y[17, 3] or y[0..4, :]", text);
  // As in C, y[17][3] will do too.
  for (rest = trim(rest.substr(slice.name.size())); rest.starts_with('['); rest = trim(rest)) {
    size_t start = 1;
    size_t at = 0;
    for (int depth = 0; at == 0 || depth > 0; ++at) {
      if (at == rest.size()) refuse("{} lacks a ]", text);
      depth += rest[at] == '[' || rest[at] == '(' ? 1 : rest[at] == ']' || rest[at] == ')' ? -1 : 0;
      if (depth > 1 || (depth == 1 && rest[at] != ',')) continue;
      slice.ranges.push_back(parse_range(rest.substr(start, at - start)));
      start = at + 1;
    }
    rest.remove_prefix(at);
  }
  slice.path = rest;
  return slice;
}

size_t Box::count() const { return std::accumulate(extents.begin(), extents.end(), size_t{1}, std::multiplies()); }

size_t Box::index_of(size_t number) const {
  const Shape within = coordinates_of(number, extents);
  size_t index = 0;
  for (size_t axis = 0; axis < shape.size(); ++axis) index = index * shape[axis] + first[axis] + within[axis];
  return index;
}

Box box_of(const Slice& slice, const Layout& layout, const Scope& scope) {
  const Shape shape = slice.ranges.size() == 1 ? Shape{layout.count()} : layout.shape();
  if (!slice.ranges.empty() && slice.ranges.size() != shape.size())
    refuse("{} has {} indices, but {} is {}", slice.text, slice.ranges.size(), slice.name, layout.text());
  Box box{shape, Shape(shape.size()), shape, leaves_at(slice.path, layout.type())};
  if (box.leaves.empty()) refuse("{}: a {} has no part {}", slice.text, layout.type().name(), slice.path);
  for (size_t axis = 0; axis < slice.ranges.size(); ++axis) {
    const Slice::Range& range = slice.ranges[axis];
    const size_t first = range.first ? evaluate_size(*range.first, scope, "an index") : 0;
    const size_t end = range.is_one ? first + 1
                       : range.end  ? evaluate_size(*range.end, scope, "an index")
                                    : shape[axis];
    if (first >= shape[axis] || end > shape[axis])
      refuse("{} is outside {}, which is {}", slice.text, slice.name, layout.text());
    if (end <= first) refuse("{} is empty: a range ends before its second number", slice.text);
    box.first[axis] = first;
    box.extents[axis] = end - first;
  }
  return box;
}

}  // namespace clrun
