#include "expr/lower/scalar_functions.hpp"

#include <algorithm>

#include "expr/lower/conversions.hpp"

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

Lane call_integer(Arithmetic& math, const Builtin& builtin, const Lanes& args) {
  Graph& graph = math.graph;
  if (builtin.role == Role::min || builtin.role == Role::max) {
    const Scalar type =
        args[0].type == args[1].type ? args[0].type : Arithmetic::common_type(args[0].type, args[1].type);
    const Ref chosen =
        graph.apply(builtin, {math.ordered(math.promote(args[0], type)), math.ordered(math.promote(args[1], type))});
    return {math.ordered({chosen, type}), type};
  }
  const Scalar type = builtin.traits.typed_by_first ? args[0].type : declared_type(args);
  Refs nodes;
  for (const Lane& arg : args) nodes.push_back(math.promote(arg, type).node);
  // These two give unsigned results. Those of ints stay signed, since a long holds them.
  const bool is_size =
      (builtin.traits.gives_unsigned || (builtin.role == Role::abs && type < Scalar::i32)) && type != Scalar::i32;
  return {graph.apply(builtin, nodes, type), is_size ? *scalar_of('u', info(type).size) : type};
}

Lane call_builtin(Arithmetic& math, std::string_view name, const Lanes& args) {
  const bool integers = std::ranges::none_of(args, [](const Lane& arg) { return arg.node->real; });
  if (const Builtin* builtin = find_builtin(name, false); builtin != nullptr && integers)
    return call_integer(math, *builtin, args);
  const Builtin* builtin = find_builtin(plain_name(name), true);
  if (builtin == nullptr) refuse("{} takes integers", name);
  Scalar type = integers ? Scalar::f32 : Scalar::f16;
  Refs nodes;
  for (const Lane& arg : args) {
    type = std::max(type, arg.type);
    nodes.push_back(math.promote(arg, Scalar::f64).node);
  }
  const Ref result = math.graph.apply(*builtin, nodes, type);
  return result->is_truth() ? Lane::of_test(result) : Lane{result, builtin->gives_real ? type : Scalar::i32};
}

Lane blend_bits(Arithmetic& math, const Lanes& args) {
  const Scalar type = declared_type(args);
  if (is_float(type)) {
    Lanes bits;
    for (const Lane& arg : args)
      bits.push_back(reinterpret(math, math.promote(arg, type), *scalar_of('u', info(type).size)));
    return reinterpret(math, blend_bits(math, bits), type);
  }
  const Lane& mask = args[2];
  return math.binary("|", math.binary("&", args[0], math.unary("~", mask)), math.binary("&", args[1], mask));
}

}  // namespace

std::string_view ordering_for(std::string_view name, const Lanes& operands) {
  const auto is_real_result = [](const Lane& operand) { return operand.node->real && operand.node->reads_result; };
  if (std::ranges::none_of(operands, is_real_result)) return name;
  return name == "min" ? "$min_or_nan" : "$max_or_nan";
}

std::optional<size_t> arity_of(std::string_view name) {
  if (scalar_named(name) || type_after("as_", name) || type_after("convert_", name)) return 1;
  if (name == "upsample") return 2;
  if (name == "bitselect") return 3;
  const Builtin* builtin = any_builtin(plain_name(name));
  return builtin == nullptr ? std::nullopt : std::optional(builtin->arity);
}

Strings scalar_function_names() {
  Strings names{"fabs", "fmin", "fmax", "upsample", "bitselect", "as_int", "as_uint", "as_float"};
  for (const ScalarInfo& scalar : scalars) names.emplace_back(scalar.name);
  for (const Builtin& builtin : builtins()) {
    if (is_identifier(builtin.name)) names.emplace_back(builtin.name);
  }
  return names;
}

Lane call_function(Arithmetic& math, std::string_view name, const Lanes& args) {
  Graph& graph = math.graph;
  if (const auto type = scalar_named(name))
    return math.cast({args[0].node, args[0].type, args[0].truncated && is_float(*type), args[0].tested}, *type);
  if (const auto as = type_after("as_", name)) return reinterpret(math, args[0], as->first);
  if (const auto to = type_after("convert_", name)) return convert(math, args[0], to->first, to->second);
  if (name == "bitselect") return blend_bits(math, args);
  if (name != "upsample") return call_builtin(math, name, args);

  const ScalarInfo& high = info(args[0].type);
  if (args[0].node->real || args[1].node->real || high.size == 8) refuse("upsample takes integers of at most 32 bits");
  const Ref low = graph.stored(args[1].node, *scalar_of('u', high.size));
  const Scalar type = *scalar_of(high.kind, 2 * high.size);
  return {graph.stored(graph.apply("|", {graph.apply("<<", {args[0].node, graph.size(8 * high.size)}), low}), type),
          type};
}

Ref selects_second(Arithmetic& math, const Lane& mask) {
  Graph& graph = math.graph;
  if (mask.tested || mask.node->real) return graph.truth(mask.node);
  return graph.less(graph.stored(mask.node, *scalar_of('i', info(mask.type).size)), graph.integer(0));
}

}  // namespace clrun
