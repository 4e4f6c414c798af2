#include <algorithm>

#include "source/checked/checker.hpp"

namespace clrun::checked {
namespace {

uint64_t alignment_at(uint64_t alignment, uint64_t offset) {
  return offset == 0 ? alignment : std::min(alignment, offset & -offset);
}

unsigned lanes_of(const Place& place) {
  unsigned bits = 0;
  for (const size_t lane : place.lanes) bits |= 1U << lane;
  return place.lanes.empty() ? all_lanes(place.type->lanes()) : bits;
}

/// The type of what an lvalue gives.
std::string value_declaration(const Place& place) {
  if (place.lanes.empty()) return tree::declaration_of(*place.type, "clrun_v");
  return fmt::format("{}{} clrun_v", place.type->scalar().name,
                     place.lanes.size() > 1 ? std::to_string(place.lanes.size()) : "");
}

/// Declares clrun_p, for the address that a hook gives. It points to the whole, or to the first lane.
std::string pointing(const Place& place, const std::string& hook) {
  tree::Type type = place.lanes.empty() ? *place.type : place.type->scalar();
  type.is_volatile = place.type->is_volatile;
  std::string text;
  if (!type.is_pointer() && place.alignment < (type.is_aggregate() ? type.alignment : type.size)) {
    text = fmt::format("typedef {} __attribute__((aligned({})));", tree::declaration_of(type, "ClrunPacked"),
                       place.alignment);
    type.name = "ClrunPacked";
  }
  return fmt::format("{} {} = ({}){};", text, tree::pointer_to(type, place.space, "clrun_p"),
                     tree::pointer_to(type, place.space), hook);
}

/// Sets '1' for each byte that holds a value and '?' for each that may, but nothing for padding, written out or not.
void mark_values(const tree::Type& type, std::string& marks, uint64_t offset) {
  if (!type.is_aggregate())
    marks.replace(offset, type.scalar().size * type.lanes(), type.scalar().size * type.lanes(), '1');
  for (uint64_t i = 0; type.is_array() && i < type.length; ++i)
    mark_values(*type.element, marks, offset + i * type.element->size);
  // Any member of a union may be the one that is meant.
  if (type.is_union && type.size > 0) marks.replace(offset, type.size, '1' + std::string(type.size - 1, '?'));
  for (const tree::Field& field : type.fields) {
    const auto is_in_name = [&](std::string_view word) {
      return lowercase(field.name).find(word) != std::string::npos;
    };
    if (!type.is_union && std::ranges::none_of(Strings{"pad", "unused", "reserved", "dummy"}, is_in_name))
      mark_values(*field.type, marks, offset + field.offset);
  }
}

}  // namespace

Place Checker::through(const Node& pointer) {
  const Value given = value(pointer);
  const Type& type = *pointer.type->element;
  Place result;
  result.text = fmt::format("(*({}))", given.code);
  result.type = &type;
  result.is_in_memory = true;
  result.origin = given.shadow;
  result.space = type.space;
  result.alignment = type.alignment;
  return result;
}

Place Checker::element(const Node& node) {
  const bool is_swapped = node[0].type->kind == Type::Kind::integer;
  const Node& base = node[is_swapped ? 1 : 0];
  const Node& index = node[is_swapped ? 0 : 1];
  const Node& array = base.bare();
  const bool is_direct = !array.type->is_pointer() && tree::is_lvalue(array);
  Place result = is_direct ? place(array) : through(base);
  std::string at = used(index, "address");
  if (!is_direct) {
    result.text = fmt::format("(&{})[{}]", result.text, at);
    return result;
  }
  const Type& whole = *result.type;
  // An array of one, at the end of a struct, stands for any length.
  const bool is_inner = result.is_direct || (result.is_in_memory && array.kind != Kind::reference && whole.length > 1);
  if (is_inner && !(index.has_value && index.value >= 0 && index.value < static_cast<double>(whole.length))) {
    result.indices.push_back({temporary("long"), whole.length, whole.element->size});
    at = fmt::format("{} = ({})", result.indices.back().variable, at);
  }
  result.text = whole.is_array()
                    ? fmt::format("{}[{}]", result.text, at)
                    : fmt::format("(({})&{})[{}]", tree::pointer_to(*whole.element, result.space), result.text, at);
  result.type = whole.element;
  result.alignment = alignment_at(result.alignment, whole.element->size);
  return result;
}

Place Checker::place(const Node& node) {
  if (node.kind == Kind::parentheses) return place(node[0]);
  if (node.kind == Kind::prefix) return through(node[0]);
  if (node.kind == Kind::subscript) return element(node);
  Place result;
  if (node.kind == Kind::reference) {
    result.text = node.name;
    result.type = node.type;
    result.variable = node.declaration;
    const auto found = variables_.find(node.declaration);
    if (found == variables_.end() || !lies_in_memory(*found->second)) return result;
    const Node& variable = *found->second;
    result.is_in_memory = true;
    result.origin = origin_of(variable);
    if (variable.type->space == tree::Space::local) {
      result.text = fmt::format("(*(__typeof__(&{})){}->base)", node.name, result.origin);
    } else {
      // Its address is known only where its name is.
      result.preparation = placing(variable) + ", ";
    }
    result.is_direct = options_.is_bounds_only && !options_.traces;
    result.space = variable.type->space;
    result.alignment = variable.type->alignment;
    return result;
  }
  result = node[0].type->is_pointer() ? through(node[0]) : place(node[0]);
  if (node.kind == Kind::member || !result.is_in_memory) result.text += "." + node.name;
  if (node.kind == Kind::member) {
    result.type = node.type;
    result.alignment =
        std::min(alignment_at(result.alignment, static_cast<uint64_t>(node.value)), node.type->alignment);
    return result;
  }
  std::vector<size_t> lanes = lanes_named(node.name, result.lanes.empty() ? result.type->lanes() : result.lanes.size());
  for (size_t& lane : lanes) lane = result.lanes.empty() ? lane : result.lanes[std::min(lane, result.lanes.size() - 1)];
  result.lanes = lanes;
  return result;
}

Value Checker::address(const Place& place) {
  return {fmt::format("({}&{})", place.preparation, place.text), place.origin};
}

std::string Checker::located(const Node& node, const Place& place, bool writes) {
  if (place.space != tree::Space::local && place.space != tree::Space::constant)
    largest_access_ = std::max(largest_access_, place.type->size);
  std::string text = fmt::format("size_t clrun_at = (size_t){};", address(place).code);
  for (const Place::Index& index : place.indices) {
    text += fmt::format(
        "if ((ulong){0} >= {1} && clrun_at != CLRUN_STRAY) clrun_at = clrun_stray(clrun, {2}, {3}, clrun_at, {4}, {5}, "
        "{0}, {6});",
        index.variable, index.length, site(node), or_zero(place.origin), space_word(place.space), writes, index.stride);
  }
  return text;
}

std::string Checker::loading(const Node& node, const Place& place, std::string& shadow) {
  const Type& type = *place.type;
  const std::string start =
      fmt::format("clrun, {}, {}, clrun_at, {:#x}", site(node), or_zero(place.origin),
                  form_of(type, lanes_of(place), place.alignment, place.space, idioms_.tolerates_atomics(node.bare())));
  const std::string bytes =
      type.is_number() ? "" : temporary("uchar", fmt::format("[{}]", std::max<uint64_t>(type.size, 8)));
  const std::string hook = type.is_number() ? fmt::format("clrun_{}({})", place.is_direct ? "pass" : "load", start)
                                            : fmt::format("clrun_load_bytes({}, {}, {})", start, type.size, bytes);
  const std::string lanes = join(place.lanes, ", ", [](size_t lane) { return fmt::format("clrun_p[{}]", lane); });
  std::string text =
      fmt::format("{} {} = {};", pointing(place, hook), value_declaration(place),
                  place.lanes.size() > 1 ? fmt::format("({}{})({})", type.scalar().name, place.lanes.size(), lanes)
                  : lanes.empty()        ? "*clrun_p"
                                         : lanes);
  if (idioms_.waits_on(node.bare())) text += "clrun_synchronise(clrun, false, true);";
  if (type.is_number() && (place.space == tree::Space::constant || options_.is_bounds_only)) return text;
  shadow = type.is_aggregate() ? bytes : shadow_for(type);
  if (type.is_aggregate()) return text;
  return text + fmt::format("{} = {};", shadow,
                            type.is_number() ? picked("clrun->shadow", place.lanes)
                                             : fmt::format("clrun_origin_in(clrun, {})", bytes));
}

std::string Checker::storing(const Node& node, const Place& place, const std::string& shadow) {
  const Type& type = *place.type;
  const bool releases = node.name == "=" && idioms_.may_release(node);
  const std::string start = fmt::format("clrun, {}, {}, clrun_at, {:#x}", site(node), or_zero(place.origin),
                                        form_of(type, lanes_of(place), place.alignment, place.space, releases));
  std::string text = releases ? "clrun_synchronise(clrun, true, false);" : "";
  std::string bytes_of_value = "0";
  if (options_.traces || (node.name == "=" && place.space != tree::Space::own)) {
    bytes_of_value = place.lanes.empty() ? "(__private const uchar*)&clrun_v" : "(__private const uchar*)&clrun_w";
    if (!place.lanes.empty())
      text += fmt::format("{} clrun_w = 0; clrun_w.s{:x} = clrun_v;", type.name, fmt::join(place.lanes, ""));
  }
  std::string hook =
      fmt::format("clrun_store({}, {}, {})", start, or_zero(put_into("", shadow, place.lanes)), bytes_of_value);
  if (type.is_number() && place.is_direct) {
    hook = fmt::format("clrun_pass({})", start);
  } else if (type.is_pointer()) {
    const std::string bytes = temporary("uchar", "[8]");
    text +=
        place.space == tree::Space::own ? noting(bytes, type, shadow) : fmt::format("clrun_lose({});", or_zero(shadow));
    hook = fmt::format("clrun_store_bytes({}, {}, {}, 0, {})", start, type.size,
                       place.space == tree::Space::own ? bytes : "0", bytes_of_value);
  } else if (type.is_aggregate()) {
    std::string marks(type.size, '0');
    mark_values(type, marks, 0);
    const bool has_holes = marks.find_first_not_of('1') != std::string::npos;
    hook = fmt::format("clrun_store_bytes({}, {}, {}, {}, {})", start, type.size, or_zero(shadow),
                       has_holes && place.space != tree::Space::own ? '"' + marks + '"' : "0", bytes_of_value);
  }
  // A compiler would load and store the other lanes too, which other items may be writing.
  text += "{" + pointing(place, hook) + (place.lanes.empty() ? "*clrun_p = clrun_v;" : "");
  for (size_t i = 0; i < place.lanes.size(); ++i)
    text +=
        fmt::format("clrun_p[{}] = clrun_v{};", place.lanes[i], place.lanes.size() > 1 ? fmt::format(".s{:x}", i) : "");
  return text + "}";
}

Value Checker::load(const Node& node) {
  const Place from = place(node);
  if (from.type->is_array()) return {fmt::format("({}{})", from.preparation, from.text), from.origin};
  if (!from.is_in_memory) return {from.text, picked(shadow_of(from.variable, *from.type), from.lanes)};
  if (!has_shadow(*from.type)) return {from.text};
  Value result;
  const std::string start = located(node, from, false);
  result.code = fmt::format("({{ {} {} clrun_v; }})", start, loading(node, from, result.shadow));
  return result;
}

Value Checker::assignment(const Node& node) {
  const Value given = value(node[1]);
  const Place to = place(node[0]);
  if (!has_shadow(*to.type)) return {fmt::format("{} = {}", to.text, given.code)};
  if (to.is_in_memory) {
    const std::string start = located(node, to, true);
    return {fmt::format("({{ {} = {}; {} {} clrun_v; }})", value_declaration(to), given.code, start,
                        storing(node, to, given.shadow)),
            given.shadow};
  }
  const std::string shading =
      shade(to.variable, *to.type, put_into(shadow_of(to.variable, *to.type), given.shadow, to.lanes));
  if (shading.empty()) return {fmt::format("{} = {}", to.text, given.code)};
  return {fmt::format("({{ {0} = {1}; {2} {0}; }})", to.text, given.code, shading),
          picked(shadow_of(to.variable, *to.type), to.lanes)};
}

/// For += and ++, and their kin.
Value Checker::update(const Node& node) {
  const Type& type = *node[0].type;
  const bool is_step = node.parts.size() == 1;
  const std::string sign = node.name.substr(0, node.name.size() - 1);
  Value operand = is_step ? Value{"1"} : type.is_pointer() ? Value{used(node[1], "address")} : value(node[1]);
  if (!is_step) operand.shadow = fitted(operand.shadow, node[1].type->lanes(), type.lanes());
  std::string text = "({";
  // A function may change the target, or wait at a barrier, so it comes first.
  if (!is_step &&
      tree::any_node(node[1], [](const Node& part) { return part.kind == Kind::call && !part.is_built_in_call(); }))
    text +=
        fmt::format("{} = {};", tree::declaration_of(*node[1].type, "clrun_r"), std::exchange(operand.code, "clrun_r"));
  const Place target = place(node[0]);
  Value old{"clrun_v"};
  if (target.is_in_memory) {
    text += located(node, target, true);
    text += loading(node, target, old.shadow);
  } else {
    text += fmt::format("{} = {};", value_declaration(target), target.text);
    old.shadow = picked(shadow_of(target.variable, *target.type), target.lanes);
  }
  if (node.kind == Kind::postfix) text += tree::declaration_of(type, "clrun_old") + " = clrun_v;";

  // See makes_room().
  if (contains({"&", "<<", ">>"}, sign)) old.shadow.clear();
  Value result{"", old.shadow};
  if (type.is_pointer()) {
    text += fmt::format("clrun_v {}= ({});", sign, operand.code);
  } else {
    const Type& computed_in = is_step || type.lanes() > 1 ? type : *node[1].type;
    result = arithmetic(node, computed_in, sign, old, {"(" + operand.code + ")", operand.shadow});
    const std::string check = range_check(node, computed_in, type, result.shadow, "");
    text += check.empty() ? fmt::format("clrun_v = {};", result.code)
                          : fmt::format("{} clrun_u = {}; clrun_v = {};", computed_in.name, result.code,
                                        followed_by(computed_in, "clrun_u", check));
  }
  if (target.is_in_memory) {
    text += storing(node, target, result.shadow);
  } else {
    text += target.text + " = clrun_v;" +
            shade(target.variable, *target.type,
                  put_into(shadow_of(target.variable, *target.type), result.shadow, target.lanes));
    result.shadow = picked(shadow_of(target.variable, *target.type), target.lanes);
  }
  return {text + (node.kind == Kind::postfix ? "clrun_old; })" : "clrun_v; })"), result.shadow};
}

}  // namespace clrun::checked
