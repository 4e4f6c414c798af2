#include <algorithm>

#include "source/checked/checker.hpp"
#include "source/checked/state.hpp"

namespace clrun::checked {
namespace {

/// A larger variable gets no shadow, since a CPU driver keeps those of a whole group on one stack.
constexpr uint64_t most_shadow_bytes = 16 << 10;

/// The comma or the semicolon after a declarator.
size_t end_of_declarator(const std::string& text, size_t from) {
  for (int depth = 0; depth > 0 || (text.at(from) != ',' && text[from] != ';'); ++from)
    depth += text.at(from) == '(' ? 1 : text[from] == ')' ? -1 : 0;
  return from;
}

bool is_constant_throughout(const tree::Node& node) {
  return !tree::any_node(node, [](const tree::Node& part) {
    return part.kind == tree::Node::Kind::reference || part.kind == tree::Node::Kind::call;
  });
}

}  // namespace

bool Checker::lies_in_memory(const Node& variable) const {
  const Type& type = *variable.type;
  // An array that is only declared has no size.
  return has_shadow(type) && type.size > 0 && type.kind != Type::Kind::sampler &&
         (type.is_aggregate() || type.space == tree::Space::local || addressed_.contains(variable.declaration));
}

size_t Checker::object_for(const Node& variable) {
  const auto [entry, is_new] = ids_.try_emplace(variable.declaration);
  if (!is_new) return entry->second;
  entry->second = variable.type->space == tree::Space::own ? clrun_first_private + ids_.size() : shared_objects_++;
  copy_.objects[entry->second] = {variable.name, variable.type, variable.type->space, std::nullopt};
  return entry->second;
}

std::string Checker::origin_of(const Node& variable) {
  const size_t id = object_for(variable);
  return id < clrun_first_private ? fmt::format("(clrun->objects + {})", id)
                                  : fmt::format("(&clrun_o{})", variable.declaration);
}

std::string Checker::placing(const Node& variable) {
  const tree::Space space = variable.type->space;
  return fmt::format("CLRUN_PLACE{}({}, {}, &{})", space == tree::Space::constant ? "_CONSTANT" : "",
                     origin_of(variable), space_word(space), variable.name);
}

std::string Checker::shadow_of(size_t declaration, const Type& type) {
  const auto variable = variables_.find(declaration);
  if (variable == variables_.end() || !has_shadow(type)) return "";
  if (type.kind == Type::Kind::sampler && !variable->second->parts.empty()) return value((*variable->second)[0]).shadow;
  const bool has_one =
      type.is_number() ? shaded_.contains(declaration) : variable->second->type->space == tree::Space::own;
  return has_one ? fmt::format("clrun_s{}", declaration) : "";
}

std::string Checker::shade(size_t declaration, const Type& type, const std::string& shadow) {
  if (!shadow.empty() && type.is_number() && !options_.is_bounds_only) shaded_.insert(declaration);
  const std::string own = shadow_of(declaration, type);
  return own.empty() ? "" : fmt::format("{} = {};", own, or_zero(shadow));
}

std::string Checker::declare(const Node& variable) {
  const Type& type = *variable.type;
  if (!lies_in_memory(variable)) {
    if (const std::string shadow = shadow_of(variable.declaration, type); !shadow.empty())
      top_ += fmt::format("{} {} = 0;\n", shadow_type_for(type), shadow);
    return "";
  }
  top_ += fmt::format("ClrunObject clrun_o{}; clrun_own({}, {}, {});\n", variable.declaration, origin_of(variable),
                      object_for(variable), type.size);
  const bool is_table = type.is_const && !variable.parts.empty() && is_constant_throughout(variable[0]);
  return is_table || type.size > most_shadow_bytes
             ? ""
             : temporary("uchar", fmt::format("[{}]", std::max<uint64_t>(type.size, 1)));
}

std::pair<std::string, std::string> Checker::declarations(const Node& node) {
  std::string before;
  std::string text;
  std::string after;
  size_t done = node.from;
  const auto replace = [&](size_t from, size_t to, const std::string& with) {
    text += between(done, from) + with;
    done = to;
  };
  for (const Node& variable : node.parts) {
    const Type& type = *variable.type;
    const Node* given = variable.parts.empty() ? nullptr : variable.parts.data();
    // PoCL crashes if the constant address of a local variable is propagated into another function.
    if (type.space == tree::Space::local && has_shadow(type))
      after += fmt::format("CLRUN_PLACE({}, clrun_local, (__local char*)&{} + clrun->state->zero);",
                           origin_of(variable), variable.name);
    if (type.space != tree::Space::own || type.kind == Type::Kind::sampler) continue;
    const std::string bytes = declare(variable);
    const size_t end =
        given != nullptr ? program_.text.rfind('=', given->from) : end_of_declarator(program_.text, variable.to);
    if (lies_in_memory(variable)) {
      // The plain kernel may have it in registers, where a cast to a wider type needs no alignment.
      if (type.is_array())
        replace(end, end, fmt::format(" __attribute__((aligned({}))) ", std::max<uint64_t>(type.alignment, 16)));
      if (!bytes.empty())
        before += fmt::format("clrun_fill({}->bytes = {}, {}, 0, {});", origin_of(variable), bytes, type.size,
                              given != nullptr ? 0 : 0x80);
      if (given != nullptr) replace(given->from, given->to, initialiser(*given, type, bytes, 0));
    } else if (given != nullptr) {
      const Value first = value(*given);
      const std::string shading = shade(variable.declaration, type, first.shadow);
      if (first.shadow.empty()) before += shading;
      replace(given->from, given->to, followed_by(type, first.code, first.shadow.empty() ? "" : shading));
    } else if (has_shadow(type)) {
      before += shade(
          variable.declaration, type,
          type.is_pointer() ? "&clrun->unset" : fmt::format("{:#x}", site(variable) << 16 | all_lanes(type.lanes())));
      // A compiler may do anything with a value that it knows to be unset.
      replace(end, end, " = 0");
    }
  }
  return {before, text + between(done, end_of(node)) + after};
}

/// With no `bytes`, the shadows are dropped.
std::string Checker::initialiser(const Node& node, const Type& type, const std::string& bytes, uint64_t offset) {
  if (node.kind == Kind::designated)
    return with_parts(node, [&](const Node& item) { return initialiser(item, type, bytes, offset); });
  if (node.kind != Kind::list || !type.is_aggregate()) {
    const Value item = value(node);
    if (item.shadow.empty()) return item.code;
    if (bytes.empty())
      return followed_by(type, item.code, type.is_pointer() ? fmt::format("clrun_lose({});", item.shadow) : "");
    return followed_by(type, item.code, noting(fmt::format("{} + {}", bytes, offset), type, item.shadow));
  }
  size_t next = 0;
  bool is_plain = true;  // Each item so far has been for one whole element or field.
  return with_parts(node, [&](const Node& item) {
    const Node& own = item.kind == Kind::designated ? item[0] : item;
    if (item.kind == Kind::designated)
      next = static_cast<size_t>(std::ranges::find(type.fields, item.name, &tree::Field::name) - type.fields.begin());
    is_plain &= type.is_array() ? item.kind != Kind::designated && next < type.length : next < type.fields.size();
    const Type& part = !is_plain ? *own.type : type.is_array() ? *type.element : *type.fields[next].type;
    is_plain &= own.kind == Kind::list || (own.type->kind == part.kind && own.type->size == part.size);
    if (!is_plain) return initialiser(item, *own.type, "", 0);
    const uint64_t within = type.is_array() ? next * part.size : type.fields[next].offset;
    ++next;
    return initialiser(item, part, bytes, offset + within);
  });
}

}  // namespace clrun::checked
