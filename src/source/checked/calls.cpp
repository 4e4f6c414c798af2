#include <algorithm>
#include <bit>

#include "core/base/error.hpp"
#include "source/checked/checker.hpp"

namespace clrun::checked {
namespace {

bool has_in_name(const tree::Node& call, std::string_view part) { return call.name.find(part) != std::string::npos; }

/// Gives a pointer argument the address that a hook makes of it. The hook's last arguments are `rest`.
std::string redirecting(const tree::Node& argument, const Value& pointer, std::string_view hook, size_t site,
                        unsigned form, std::string_view rest) {
  return fmt::format("{0} = ({1}){2}(clrun, {3}, {4}, (size_t){0}, {5:#x}{6});", pointer.code,
                     tree::declaration_of(*argument.type), hook, site, or_zero(pointer.shadow), form, rest);
}

unsigned form_through(const tree::Node& pointer) {
  const tree::Type& type = *pointer.type->element;
  return form_of(type, all_lanes(type.lanes()), type.size, type.space);
}

}  // namespace

std::string Checker::Arguments::list() const {
  return join(values, ", ", [](const Value& value) { return value.code; });
}

Checker::Arguments Checker::arguments(const Node& call) {
  Arguments all;
  for (const Node& argument : call.parts) {
    const Type& type = *argument.type;
    Value& given = all.values.emplace_back(value(argument));
    // No variable can hold an image, and some built-in functions need a constant.
    if (!has_shadow(type) || type.kind == Type::Kind::sampler || argument.has_value) continue;
    const std::string name = fmt::format("clrun_a{}", all.values.size());
    all.declarations += fmt::format("{} = {};", tree::declaration_of(type, name), std::exchange(given.code, name));
  }
  return all;
}

Value Checker::call(const Node& node) {
  const Node& callee = definition_of(node);
  const Type& type = *callee.type;
  const Arguments given = arguments(node);
  Strings all;
  for (const Value& argument : given.values) all.push_back(argument.code);
  all.emplace_back("clrun");
  for (size_t i = 0; i < given.values.size(); ++i) {
    const Node& parameter = callee[i];
    if (has_shadow(*parameter.type)) all.push_back(or_zero(given.values[i].shadow));
    if (parameter.type->is_number() && !given.values[i].shadow.empty()) shaded_.insert(parameter.declaration);
  }
  const bool may_lack_return = callee.body()->parts.empty() || callee.body()->parts.back().kind != Kind::jump;
  const bool is_shaded = type.is_number() ? may_lack_return || shaded_.contains(callee.declaration) : has_shadow(type);
  const std::string shadow = is_shaded ? shadow_for(type) : "";
  if (type.is_aggregate()) all.push_back(shadow);
  const std::string keeping = !is_shaded || type.is_aggregate()
                                  ? ""
                                  : fmt::format("{} = clrun->{};", shadow, type.is_pointer() ? "origin" : "shadow");
  return {fmt::format("({{ {} {}; }})", given.declarations,
                      followed_by(type, fmt::format("{}({})", node.name, join(all)), keeping)),
          shadow};
}

Value Checker::built_in(const Node& node) {
  const std::string& name = node.name;
  if (contains({"get_work_dim", "get_group_id", "get_num_groups", "get_global_size", "get_global_offset",
                "get_global_id", "get_global_linear_id"},
               name))
    return {fmt::format("clrun_{}(clrun{})", name, node.parts.empty() ? "" : ", " + used(node[0], "address"))};
  if (name.ends_with("barrier") || name.ends_with("mem_fence") || name == "atomic_work_item_fence" ||
      name == "wait_group_events" || name.starts_with("work_group_"))
    return synchronisation(node);
  if (is_atomic(node)) return atomic(node);
  if (name.starts_with("vload") || name.starts_with("vstore")) return vector_access(node);
  if (contains({"fract", "modf", "sincos", "frexp", "remquo", "lgamma_r"}, name)) return second_result(node);
  if (name == "async_work_group_copy" || name == "async_work_group_strided_copy") return group_copy(node);
  if (name.starts_with("read_image") || name.starts_with("write_image")) return image_access(node);
  // The plain kernel prints, and a prefetch may name any address.
  if (name == "printf" || name == "prefetch") return {fmt::format("({{ {} 0; }})", arguments(node).declarations)};
  if (name.find("pipe") != std::string::npos || name.starts_with("enqueue_")) refuse("it calls {}", name);
  if (contains({"to_global", "to_local", "to_private"}, name)) {
    const Value pointer = value(node[0]);
    return {fmt::format("{}({})", name, pointer.code), pointer.shadow};
  }
  return computed(node);
}

Value Checker::computed(const Node& node) {
  const std::string& name = node.name;
  const Type& type = *node.type;
  const bool is_24 = name == "mul24" || name == "mad24";
  const bool converts =
      name.starts_with("convert_") && !has_in_name(node, "_sat") && node[0].type->scalar().kind == Type::Kind::real;
  Arguments given;
  if (is_24 || name == "select") given = arguments(node);
  for (size_t i = given.values.size(); i < node.parts.size(); ++i) given.values.push_back(value(node[i]));

  std::string shadow;
  for (size_t i = 0; i < node.parts.size(); ++i) {
    const Type& own = *node[i].type;
    copy_.has_unseen_stores |= own.is_pointer() && !own.element->is_const;
    if (own.is_pointer()) copy_.unseen_access = name + "()";
    if (own.is_number()) shadow = either(shadow, fitted(given.values[i].shadow, own.lanes(), type.lanes()));
  }
  if (name == "select")
    shadow = chosen_shadow(*node[2].type, given.values[2], given.values[1], given.values[0], given.declarations);
  if (name.starts_with("convert_")) shadow = if_whole(shadow);
  if (name == "cross") shadow = only(shadow, "7");
  // These take only some of what they are given, or what other items are.
  if (!type.is_number() || name == "bitselect" || has_in_name(node, "shuffle") || has_in_name(node, "broadcast"))
    shadow.clear();

  if (converts) {
    const std::string_view rounding = name.ends_with("_rte")   ? "rint"
                                      : name.ends_with("_rtp") ? "ceil"
                                      : name.ends_with("_rtn") ? "floor"
                                                               : "";
    given.values[0].code =
        followed_by(*node[0].type, given.values[0].code, range_check(node, *node[0].type, type, shadow, rounding));
  }
  for (size_t i = 0; is_24 && i < 2; ++i) {
    given.declarations += fmt::format(
        "{{ {} clrun_x = {}; CLRUN_EACH_LANE({}) clrun_check_24(clrun, {}, {}, CLRUN_LANE({}, clrun_x), {}); }}",
        type.name, given.values[i].code, type.lanes(), site(node), or_zero(given.values[i].shadow), type.scalar().name,
        type.scalar().is_signed);
  }
  const std::string code = fmt::format("{}({})", name, given.list());
  return {given.declarations.empty() ? code : fmt::format("({{ {} {}; }})", given.declarations, code), shadow};
}

Value Checker::synchronisation(const Node& node) {
  const std::string& name = node.name;
  const Arguments given = arguments(node);
  const std::string itself = fmt::format("{}({});", name, given.list());
  std::string text;
  if (name.ends_with("barrier")) {
    text = fmt::format("clrun_{}barrier(clrun, {}, {});", has_in_name(node, "sub_group") ? "sub_group_" : "",
                       site(node), given.values[0].code);
  } else if (name.ends_with("fence")) {
    text = (name == "read_mem_fence" ? "" : fmt::format("clrun_fence(clrun, {});", given.values[0].code)) + itself;
  } else {
    // Drivers make these from barriers, and kernels rely on that.
    const std::string barrier =
        fmt::format("clrun_barrier(clrun, {}, CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);", site(node));
    text = name == "wait_group_events" ? itself + barrier : barrier + itself;
  }
  const bool combines = has_in_name(node, "reduce") || has_in_name(node, "inclusive");
  return {fmt::format("({{ {} {} }})", given.declarations, text), combines ? given.values[0].shadow : ""};
}

Value Checker::atomic(const Node& node) {
  const bool is_used = &node != discarded_ && node.type->kind != Type::Kind::nothing;
  const Arguments given = arguments(node);
  const bool writes = !has_in_name(node, "load");
  const bool replaces =
      node.type->kind == Type::Kind::nothing || node.name.ends_with("_xchg") || has_in_name(node, "atomic_exchange");
  std::string text = given.declarations;
  for (size_t i = 1; i < node.parts.size(); ++i) {
    const Value& operand = given.values[i];
    if (node[i].type->is_pointer()) {
      text += redirecting(node[i], operand, "clrun_store", site(node), form_through(node[i]), ", 0, 0");
    } else if (!operand.shadow.empty()) {
      text += fmt::format("clrun_use(clrun, {}, {}, clrun_in_atomic);", site(node), operand.shadow);
    }
  }
  // Those of OpenCL 2.0 are fences too, unless their order is relaxed or only acquires.
  if (node[0].type->element->name.starts_with("atomic_") && writes) {
    const size_t order = has_in_name(node, "compare") ? 3 : has_in_name(node, "flag") ? 1 : 2;
    if (order >= node.parts.size() || !node[order].has_value || node[order].value > 2)
      text += "clrun_fence(clrun, CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);";
  }
  text += fmt::format("clrun_synchronise(clrun, {}, {});", writes, is_used);
  text += redirecting(node[0], given.values[0], "clrun_atomic", site(node), form_through(node[0]),
                      fmt::format(", {}, {}", !replaces, writes));
  return {fmt::format("({{ {} {}({}); }})", text, node.name, given.list())};
}

Value Checker::vector_access(const Node& node) {
  const bool stores = node.name.starts_with("vstore");
  Arguments given = arguments(node);
  const Node& pointer = node.parts.back();
  const Type& held = *pointer.type->element;
  const Type& moved = stores ? *node[0].type : *node.type;
  const size_t lanes = moved.lanes();
  const bool is_aligned = has_in_name(node, "a_half");
  const size_t stride = is_aligned ? std::bit_ceil(lanes) : lanes;
  const unsigned form = form_of(held, all_lanes(lanes), held.size * (is_aligned ? stride : 1), held.space);
  Value& index = given.values[stores ? 1 : 0];
  std::string text = given.declarations;
  if (!index.shadow.empty())
    text += fmt::format("clrun_use(clrun, {}, {}, clrun_in_address);", site(node), index.shadow);
  // Without cl_khr_fp16 there is still arithmetic on pointers to half.
  text += fmt::format("{} += (ptrdiff_t)({}) * {};", given.values.back().code, std::exchange(index.code, "0"), stride);
  std::string shadow;
  if (stores) {
    // The same call makes the bytes that are stored, which for a half are others.
    text += fmt::format("{0} clrun_v = {1}, clrun_w; {2}(clrun_v, 0, (__private {3}*)&clrun_w);", moved.name,
                        std::exchange(given.values[0].code, "clrun_v"), node.name, held.name);
    text += redirecting(pointer, given.values.back(), "clrun_store", site(node), form,
                        fmt::format(", {}, (__private const uchar*)&clrun_w", or_zero(given.values[0].shadow)));
  } else {
    shadow = temporary("uint");
    text +=
        redirecting(pointer, given.values.back(), "clrun_load", site(node), form, "") + shadow + " = clrun->shadow;";
  }
  return {fmt::format("({{ {} {}({}); }})", text, node.name, given.list()), shadow};
}

Value Checker::second_result(const Node& node) {
  const Arguments given = arguments(node);
  const std::string shadow = either(given.values[0].shadow, node.parts.size() > 2 ? given.values[1].shadow : "");
  const Node& pointer = node.parts.back();
  return {fmt::format("({{ {} {} {}({}); }})", given.declarations,
                      redirecting(pointer, given.values.back(), "clrun_store", site(node), form_through(pointer),
                                  fmt::format(", {}, 0", or_zero(shadow))),
                      node.name, given.list()),
          shadow};
}

Value Checker::group_copy(const Node& node) {
  Arguments given = arguments(node);
  std::string text = fmt::format("{} clrun_gather(clrun, {}); size_t clrun_count = {};", given.declarations, site(node),
                                 std::exchange(given.values[2].code, "clrun_count"));
  for (const size_t side : {size_t{1}, size_t{0}}) {
    const Type& type = *node[side].type->element;
    text += fmt::format("clrun_count = clrun_copy_side(clrun, {}, {}, (size_t){}, {}, clrun_count, {}, {}, {});",
                        site(node), or_zero(given.values[side].shadow), given.values[side].code, space_word(type.space),
                        node.parts.size() == 5 && type.space == tree::Space::global ? given.values[3].code : "1",
                        type.size, side == 0);
  }
  return {fmt::format("({{ {} {}({}); }})", text, node.name, given.list())};
}

Value Checker::image_access(const Node& node) {
  const Arguments given = arguments(node);
  const bool writes = node.name.starts_with("write");
  const bool has_sampler = node[1].type->kind == Type::Kind::sampler;
  const Type& coordinates = *node[has_sampler ? 2 : 1].type;
  const Value& at = given.values[has_sampler ? 2 : 1];
  std::string text = given.declarations;
  // The fourth coordinate means nothing, and an image may keep only the first channel.
  if (!at.shadow.empty())
    text += fmt::format("clrun_use(clrun, {}, {}, clrun_in_address);", site(node), only(at.shadow, "7"));
  if (writes && !given.values.back().shadow.empty())
    text +=
        fmt::format("clrun_use(clrun, {}, {}, clrun_in_result);", site(node), only(given.values.back().shadow, "1"));
  text += "++clrun->accesses;";
  if (has_sampler)
    text += fmt::format("clrun_check_sampler(clrun, {}, {}, {});", site(node), or_zero(given.values[1].shadow),
                        coordinates.scalar().kind == Type::Kind::integer);
  const std::string itself = fmt::format("{}({})", node.name, given.list());
  if (has_sampler) return {fmt::format("({{ {} {}; }})", text, itself)};

  const std::string& image = given.values[0].code;
  const std::string& kind = node[0].type->name;
  const bool is_array = kind.find("array") != std::string::npos;
  const size_t count = std::min<size_t>(coordinates.lanes(), 3);
  Strings extents{fmt::format("get_image_width({})", image), fmt::format("get_image_height({})", image),
                  fmt::format("get_image_depth({})", image)};
  if (is_array) extents[count - 1] = fmt::format("(int)get_image_array_size({})", image);
  extents.resize(count);
  extents.resize(4, "1");
  const std::string test = fmt::format("clrun_has_pixel(clrun, {}, (int4)({}{}), (int4)({}), {})", site(node), at.code,
                                       count == 1   ? ", 0, 0, 0"
                                       : count == 2 ? ", 0, 0"
                                                    : "",
                                       join(extents), writes);
  return {writes ? fmt::format("({{ {} if ({}) {}; }})", text, test, itself)
                 : fmt::format("({{ {} {} ? {} : ({})0; }})", text, test, itself, node.type->name)};
}

}  // namespace clrun::checked
