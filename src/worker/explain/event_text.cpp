#include "worker/explain/event_text.hpp"

#include <algorithm>
#include <cstring>

#include "core/data/cells.hpp"
#include "source/traced/access.hpp"
#include "worker/sanitize/elements.hpp"

namespace clrun {
namespace {

std::string number_text(char kind, uint64_t size, std::span<const std::byte> bytes, uint64_t offset) {
  const std::optional<Scalar> scalar = scalar_of(kind, size);
  if (!scalar || offset + size > bytes.size()) return "...";
  return Number{*scalar, load_cell(*scalar, &bytes[offset])}.text();
}

char kind_of(const tree::Type& type) { return type.kind == tree::Type::Kind::real ? 'f' : type.is_signed ? 'i' : 'u'; }

std::string in_brackets(const Strings& parts) { return parts.size() == 1 ? parts[0] : "(" + join(parts) + ")"; }

/// For a call such as vload4(), what its pointer points to.
const tree::Type& type_accessed_by(const tree::Node& node) {
  const auto is_pointer = [](const tree::Node& part) { return part.type->is_pointer(); };
  const auto pointer = std::ranges::find_if(node.parts, is_pointer);
  return node.kind == tree::Node::Kind::call && pointer != node.parts.end() ? *pointer->type->element : *node.type;
}

}  // namespace

std::string value_text(const tree::Type& type, std::span<const std::byte> bytes) {
  if (type.is_pointer()) return "a pointer";
  if (type.kind == tree::Type::Kind::integer || type.kind == tree::Type::Kind::real)
    return number_text(kind_of(type), type.size, bytes, 0);
  Strings parts;
  const auto add = [&](const tree::Type& part, uint64_t offset, const std::string& name) {
    if (offset >= bytes.size()) return add_once(parts, "...");
    parts.push_back((name.empty() ? "" : name + "=") + value_text(part, bytes.subspan(offset)));
  };
  for (const tree::Field& field : type.fields) add(*field.type, field.offset, field.name);
  for (uint64_t i = 0; type.kind != tree::Type::Kind::record && i < type.length; ++i)
    add(*type.element, i * type.element->size, "");
  return "(" + join(parts) + ")";
}

std::string accessed_text(const TracedLaunch& traced, const ClrunEvent& event) {
  const BoundObject& bound = *traced.object_of(event);
  const traced::Access access(event);
  const tree::Node& node = traced.node_of(event);
  const tree::Node& place = (node.changes() ? node[0] : node).bare();
  if (place.kind == tree::Node::Kind::lanes && std::popcount(access.lanes) > 1)
    return fmt::format("{}.{}", element_at(bound, access.offset), place.name);
  if (const Type* held = bound.buffer != nullptr ? &bound.buffer->buffer->layout().type() : nullptr;
      held != nullptr && held->is_numeric()) {
    const auto whole = static_cast<int64_t>(info(held->scalar()).size);
    if (access.to - access.from < whole)
      return fmt::format("{} from byte {} of {}", counted(static_cast<uint64_t>(access.to - access.from), "byte"),
                         access.from % whole,
                         element_at(bound, access.from - access.from % whole, static_cast<uint64_t>(whole)));
  }
  // A vector of three has a fourth lane.
  const auto size = static_cast<uint64_t>(access.lanes == 7 ? 4 * access.lane_size : access.to - access.from);
  const std::string first = element_at(bound, access.from, size);
  const std::string last = element_at(bound, access.lanes == 1 ? access.to - 1 : access.to - access.lane_size, size);
  // Where it lies does not tell which member of a union is meant.
  if (place.kind == tree::Node::Kind::member && first.find('.') == std::string::npos && bound.buffer == nullptr)
    return first + "." + place.name;
  return last.starts_with(first) ? first : first + " to " + last;
}

std::string accessed_value_text(const TracedLaunch& traced, const ClrunEvent& event) {
  if (event.kept == 0) return "";
  const tree::Type& type = type_accessed_by(traced.node_of(event));
  const traced::Access access(event);
  if (!type.is_number() || traced.node_of(event).name.starts_with("async")) return value_text(type, value_of(event));
  Strings lanes;
  for (int64_t at = access.from; at < access.to; at += access.lane_size) {
    if (access.covers(at))
      lanes.push_back(number_text(kind_of(type.scalar()), static_cast<uint64_t>(access.lane_size), value_of(event),
                                  static_cast<uint64_t>(at - access.offset)));
  }
  return in_brackets(lanes);
}

std::string stray_text(const TracedLaunch& traced, const ClrunEvent& stray) {
  const BoundObject* bound = traced.object_of(stray);
  if (bound == nullptr) return "out of bounds, in no buffer or array";
  ClrunStray how{};
  std::memcpy(&how, value_of(stray).data(), sizeof how);
  const std::string element = how.stride != 0 ? stray_element_at(*bound, stray.offset, how.index, how.stride)
                                              : element_at(*bound, stray.offset, static_cast<uint64_t>(how.index));
  return fmt::format("{} out of bounds, {}", element, extent_of(*bound));
}

}  // namespace clrun
