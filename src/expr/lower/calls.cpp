// The part of Arithmetic that resolves calls: OpenCL's functions, casts and conversions.
#include <algorithm>

#include "expr/lower/arithmetic.hpp"

namespace clrun {
namespace {

/// Names that differ from a builtin's only in what they promise about speed, or in results passed through pointers.
std::string_view plain_name(std::string_view name) {
  constexpr std::array<std::pair<std::string_view, std::string_view>, 7> aliases{{{"fabs", "abs"},
                                                                                  {"fmin", "min"},
                                                                                  {"fmax", "max"},
                                                                                  {"pown", "pow"},
                                                                                  {"lgamma_r", "lgamma"},
                                                                                  {"remquo", "remainder"},
                                                                                  {"sincos", "sin"}}};
  for (const auto& [alias, plain] : aliases) {
    if (name == alias) return plain;
  }
  return name;
}

/// The type after a prefix, as in "as_uint" or "convert_uchar4_sat", and what follows it.
std::optional<std::pair<Scalar, std::string_view>> type_after(std::string_view prefix, std::string_view name) {
  if (!name.starts_with(prefix)) return std::nullopt;
  name.remove_prefix(prefix.size());
  const size_t end = std::min(name.find('_'), name.size());
  const std::optional<Type> type = Type::named(name.substr(0, end));
  return type ? std::optional(std::pair(type->scalar(), name.substr(end))) : std::nullopt;
}

const Builtin* any_builtin(std::string_view name) {
  const Builtin* real = find_builtin(name, true);
  return real != nullptr ? real : find_builtin(name, false);
}

/// The widest declared type among the arguments. Constants adapt to the others, as a kernel's would be cast to.
Scalar declared_type(const Lanes& args) {
  const bool all_constant = std::ranges::all_of(args, [](const Lane& arg) { return arg.node->is_constant(); });
  Scalar type = Scalar::i8;
  for (const Lane& arg : args) {
    if (all_constant || !arg.node->is_constant() || &arg == args.data()) type = std::max(type, arg.type);
  }
  return type;
}

}  // namespace

std::string_view Arithmetic::ordering(std::string_view name, const Lanes& operands) {
  const auto is_real_result = [](const Lane& operand) { return operand.node->real && operand.node->reads_result; };
  if (std::ranges::none_of(operands, is_real_result)) return name;
  return name == "min" ? "$min_or_nan" : "$max_or_nan";
}

std::optional<size_t> Arithmetic::arity_of(std::string_view name) {
  if (scalar_named(name) || type_after("as_", name) || type_after("convert_", name)) return 1;
  if (name == "upsample") return 2;
  if (name == "bitselect") return 3;
  const Builtin* builtin = any_builtin(plain_name(name));
  return builtin == nullptr ? std::nullopt : std::optional(builtin->arity);
}

Strings Arithmetic::function_names() {
  Strings names{"fabs", "fmin", "fmax", "upsample", "bitselect", "as_int", "as_uint", "as_float"};
  for (const ScalarInfo& scalar : scalars) names.emplace_back(scalar.name);
  for (const Builtin& builtin : builtins()) {
    if (is_identifier(builtin.name)) names.emplace_back(builtin.name);
  }
  return names;
}

Lane Arithmetic::call(std::string_view name, const Lanes& args) {
  if (const auto type = scalar_named(name))
    return cast({args[0].node, args[0].type, args[0].truncated && is_float(*type), args[0].tested}, *type);
  if (const auto as = type_after("as_", name)) return reinterpret(args[0], as->first);
  if (const auto to = type_after("convert_", name)) return convert(args[0], to->first, to->second);
  if (name == "bitselect") return blend_bits(args);
  if (name != "upsample") return call_builtin(name, args);

  const ScalarInfo& high = info(args[0].type);
  if (args[0].node->real || args[1].node->real || high.size == 8) refuse("upsample takes integers of at most 32 bits");
  const Ref low = graph_.stored(args[1].node, *scalar_of('u', high.size));
  const Scalar type = *scalar_of(high.kind, 2 * high.size);
  return {graph_.stored(graph_.apply("|", {graph_.apply("<<", {args[0].node, graph_.size(8 * high.size)}), low}), type),
          type};
}

Lane Arithmetic::call_builtin(std::string_view name, const Lanes& args) {
  const bool integers = std::ranges::none_of(args, [](const Lane& arg) { return arg.node->real; });
  if (const Builtin* builtin = find_builtin(name, false); builtin != nullptr && integers)
    return call_integer(*builtin, args);
  const Builtin* builtin = find_builtin(plain_name(name), true);
  if (builtin == nullptr) refuse("{} takes integers", name);
  Scalar type = integers ? Scalar::f32 : Scalar::f16;
  Refs nodes;
  for (const Lane& arg : args) {
    type = std::max(type, arg.type);
    nodes.push_back(promote(arg, Scalar::f64).node);
  }
  const Ref result = graph_.apply(*builtin, nodes, type);
  return result->is_truth() ? Lane::of_test(result) : Lane{result, builtin->gives_real ? type : Scalar::i32};
}

Lane Arithmetic::call_integer(const Builtin& builtin, const Lanes& args) {
  if (builtin.role == Role::min || builtin.role == Role::max) {
    const Scalar type = args[0].type == args[1].type ? args[0].type : common_type(args[0].type, args[1].type);
    const Ref chosen = graph_.apply(builtin, {ordered(promote(args[0], type)), ordered(promote(args[1], type))});
    return {ordered({chosen, type}), type};
  }
  const Scalar type = builtin.traits.typed_by_first ? args[0].type : declared_type(args);
  Refs nodes;
  for (const Lane& arg : args) nodes.push_back(promote(arg, type).node);
  // These two give unsigned results. Those of ints stay signed, since a long holds them.
  const bool is_size =
      (builtin.traits.gives_unsigned || (builtin.role == Role::abs && type < Scalar::i32)) && type != Scalar::i32;
  return {graph_.apply(builtin, nodes, type), is_size ? *scalar_of('u', info(type).size) : type};
}

Lane Arithmetic::blend_bits(const Lanes& args) {
  const Scalar type = declared_type(args);
  if (is_float(type)) {
    Lanes bits;
    for (const Lane& arg : args) bits.push_back(reinterpret(promote(arg, type), *scalar_of('u', info(type).size)));
    return reinterpret(blend_bits(bits), type);
  }
  const Lane& mask = args[2];
  return binary("|", binary("&", args[0], unary("~", mask)), binary("&", args[1], mask));
}

Ref Arithmetic::selects(const Lane& mask) {
  if (mask.tested || mask.node->real) return graph_.truth(mask.node);
  return graph_.less(graph_.stored(mask.node, *scalar_of('i', info(mask.type).size)), graph_.integer(0));
}

std::optional<Lanes> Arithmetic::repack(const Lanes& x, const Type& to) {
  const size_t from_size = info(x[0].type).size;
  const size_t to_size = info(to.scalar()).size;
  const bool uniform = std::ranges::all_of(x, [&](const Lane& lane) { return lane.type == x[0].type; });
  if (!uniform || from_size == to_size || from_size * (x.size() == 3 ? 4 : x.size()) != to.size()) return std::nullopt;

  // Lanes lie little-endian, as in every buffer.
  const auto bits_at = [&](size_t byte) {
    if (byte / from_size >= x.size()) return graph_.integer(0);
    const Ref lane = reinterpret(x[byte / from_size], *scalar_of('u', from_size)).node;
    return graph_.apply("$unsigned>>", {lane, graph_.size(8 * (byte % from_size))});
  };
  Lanes lanes;
  for (size_t lane = 0; lane < to.length(); ++lane) {
    Ref bits = graph_.integer(0);
    for (size_t byte = 0; byte < to_size; byte += from_size)
      bits = graph_.either(bits, graph_.apply("<<", {bits_at(lane * to_size + byte), graph_.size(8 * byte)}));
    lanes.push_back(reinterpret({bits, Scalar::u64}, to.scalar()));
  }
  return lanes;
}

Lane Arithmetic::reinterpret(const Lane& x, Scalar to) {
  // The size of the result says which float is meant: as_uint(x * 2) takes the bits of a float.
  const std::optional<Scalar> float_type = scalar_of('f', info(to).size);
  if (x.node->real == is_float(to)) return cast(x, to);
  if (!float_type) refuse("no float is as small as a {}", info(to).name);
  if (is_float(to)) return {graph_.apply("$from_bits", {x.node}, to), to};
  return {graph_.stored(graph_.apply("$bits", {x.node}, *float_type), to), to};
}

Lane Arithmetic::convert(Lane x, Scalar to, std::string_view modes) {
  const bool saturates = modes.starts_with("_sat");
  modes.remove_prefix(saturates ? 4 : 0);
  constexpr std::array<std::pair<std::string_view, std::string_view>, 5> roundings{
      {{"", "trunc"}, {"_rtz", "trunc"}, {"_rte", "rint"}, {"_rtp", "ceil"}, {"_rtn", "floor"}}};
  const auto* rounding = std::ranges::find(roundings, modes, &std::pair<std::string_view, std::string_view>::first);
  if (rounding == roundings.end()) refuse("a conversion ends in _sat, _rte, _rtz, _rtp or _rtn");
  if (is_float(to) && (modes.empty() || modes == "_rte")) return cast(x, to);
  if (is_float(to)) {
    const double toward = modes == "_rtz" ? 0 : modes == "_rtp" ? INFINITY : -INFINITY;
    const Ref real =
        x.node->real || to == Scalar::f64 ? promote(x, to).node : graph_.apply("$sticky_real", {x.node}, x.type);
    return cast({graph_.apply("$round_toward", {real, graph_.real(toward)}, to), to}, to);
  }
  if (x.node->real) {
    x = call(rounding->second, {x});
    if (saturates && to == Scalar::u64) x.node = graph_.max(x.node, graph_.real(0));
    x = cast(x, to == Scalar::u64 ? to : Scalar::i64);
  }
  if (!saturates || x.type == to) return cast(x, to);
  if (x.type == Scalar::u64) return cast(call("min", {x, constant({Scalar::u64, static_cast<Cell>(highest(to))})}), to);
  return {
      graph_.clamp(x.node, {static_cast<Cell>(lowest(to)), static_cast<Cell>(std::min<Wide>(highest(to), INT64_MAX))}),
      to};
}

}  // namespace clrun
