#include "expr/lower/arithmetic.hpp"

#include <algorithm>

namespace clrun {
namespace {

bool is_comparison(std::string_view symbol) {
  return symbol == "<" || symbol == "<=" || symbol == ">" || symbol == ">=" || symbol == "==" || symbol == "!=";
}

[[noreturn]] void refuse_float(std::string_view symbol) {
  if (symbol == "^") refuse("^ is the exclusive or of integers; for a power write pow(a, b)");
  refuse("{} takes integers; {}", symbol,
         symbol == "%" ? "for floats write fmod(a, b)" : "cast with int(x) or as_uint(x)");
}

}  // namespace

Refs nodes_of(const Lanes& lanes) {
  Refs nodes;
  for (const Lane& lane : lanes) nodes.push_back(lane.node);
  return nodes;
}

Lane Arithmetic::constant(Number number) {
  // A real constant takes the precision of whatever it meets.
  return {graph.constant(number.cell, is_float(number.type)), is_float(number.type) ? Scalar::f32 : number.type};
}

Scalar Arithmetic::common_type(Scalar a, Scalar b) { return std::max({a, b, Scalar::i32}); }

Lane Arithmetic::promote(const Lane& x, Scalar to) {
  if (!is_float(to)) return {to == Scalar::u32 && x.type != to ? graph.stored(x.node, to) : x.node, to};
  if (x.truncated)
    refuse("an integer division here gives {} and is used as a float; write 1.0 / 3 for a fraction, or int(1 / 3)",
           x.node->value);
  return {graph.to_real(x.node, x.type), to};
}

Lane Arithmetic::to_be_rounded(const Lane& x, Scalar to) {
  constexpr Cell exact = Cell{1} << 53;
  const bool is_unsigned_long = x.type == Scalar::u64;
  if (x.node->real || to == Scalar::f64 || x.node->range.within(is_unsigned_long ? 0 : -exact, exact))
    return promote(x, to);
  return {graph.apply(is_unsigned_long ? "$unsigned_sticky" : "$sticky_real", {x.node}), to};
}

Lane Arithmetic::cast(const Lane& x, Scalar to) {
  if (to == Scalar::f64) return {graph.apply("$double", {promote(x, to).node}), to};
  if (is_float(to)) return {graph.stored(to_be_rounded(x, to).node, to), read_as(to)};
  return {graph.stored(graph.truncated(x.node, to), to), to, false, x.tested};
}

Ref Arithmetic::ordered(const Lane& x) {
  return x.type == Scalar::u64 ? graph.apply("^", {x.node, graph.integer(INT64_MIN)}) : x.node;
}

Lane Arithmetic::unary(std::string_view symbol, const Lane& x) {
  if (symbol == "+") return x;
  if (symbol == "!") return Lane::of_test(graph.is_not(graph.truth(x.node)));
  if (x.node->real && symbol == "~") refuse_float(symbol);
  if (x.node->real) return {graph.apply("$negate", {x.node}), x.type};
  // The digits of the lowest long do not fit a long until they are negated.
  if (symbol == "-" && x.type == Scalar::u64 && x.node->is_integer(INT64_MIN)) return {x.node, Scalar::i64};
  Lane result = binary(symbol == "-" ? "-" : "^", {graph.integer(symbol == "-" ? 0 : -1)}, x);
  result.truncated = x.truncated;
  return result;
}

Lane Arithmetic::binary(std::string_view symbol, const Lane& a, const Lane& b) {
  const Scalar type = common_type(a.type, b.type);
  if (is_comparison(symbol)) return Lane::of_test(compare(symbol, promote(a, type), promote(b, type)).node);
  if (is_float(type)) {
    if (find_builtin(symbol, true) == nullptr) refuse_float(symbol);
    return {graph.apply(symbol, {promote(a, type).node, promote(b, type).node}), type};
  }
  if (symbol == "<<" || symbol == ">>") return shift(symbol, promote(a, common_type(a.type, a.type)), b);
  Lane result = integer_operation(symbol, promote(a, type), promote(b, type));
  result.tested = a.tested && b.tested && (symbol == "&" || symbol == "|" || symbol == "^");
  return result;
}

Lane Arithmetic::compare(std::string_view symbol, const Lane& a, const Lane& b) {
  if (symbol[0] == '>') return compare(symbol == ">" ? "<" : "<=", b, a);
  if (a.node->last_bits_vary && b.node->last_bits_vary) {
    // In d(k) == min(j in 0..n, d(j)) one distance is computed twice, and must equal itself.
    const Ref wobble = graph.real(a.type == Scalar::f64 ? 0x1p-48 : 0x1p-40);
    return {graph.apply(symbol, {graph.apply("$snap", {a.node, b.node, wobble}), b.node})};
  }
  if (symbol == "==" || symbol == "!=") return {graph.apply(symbol, {a.node, b.node})};
  return {graph.apply(symbol, {ordered(a), ordered(b)})};
}

Lane Arithmetic::shift(std::string_view symbol, const Lane& a, const Lane& b) {
  // OpenCL takes the count modulo the width.
  const Ref count = a.type == Scalar::u32 ? graph.apply("&", {b.node, graph.integer(31)}) : b.node;
  if (symbol == ">>") return {graph.apply(a.type == Scalar::u64 ? "$unsigned>>" : ">>", {a.node, count}), a.type};
  if (a.node->is_constant() && count->is_constant())
    refuse_overflow(Wide{a.node->value} * (Wide{1} << std::clamp<Cell>(count->value, 0, 64)), a.type);
  // As a product, a shift has a known range and steps evenly.
  const bool fixed = count->is_constant() && count->range.within(0, 62);
  const Ref shifted =
      fixed ? graph.multiply(a.node, graph.integer(Cell{1} << count->value)) : graph.apply("<<", {a.node, count});
  return promote({shifted}, a.type);
}

Lane Arithmetic::integer_operation(std::string_view symbol, const Lane& a, const Lane& b) {
  const bool constants = a.node->is_constant() && b.node->is_constant();
  const Wide x = a.node->value;
  const Wide y = b.node->value;
  if (symbol == "/" || symbol == "%") {
    const Ref divisor = graph.check_divisor(b.node, guard_, site_);
    const std::string name = (a.type == Scalar::u64 ? "$unsigned" : "") + std::string(symbol);
    return {graph.apply(name, {a.node, divisor}), a.type, constants && symbol == "/" && y != 0 && x % y != 0};
  }
  if (constants && symbol == "*") refuse_overflow(x * y, a.type);
  if (constants && (symbol == "+" || symbol == "-")) refuse_overflow(symbol == "+" ? x + y : x - y, a.type);
  return promote({graph.apply(symbol, {a.node, b.node})}, a.type);
}

void Arithmetic::refuse_overflow(Wide exact, Scalar type) const {
  if (!is_unsigned(type) && (exact < INT64_MIN || exact > INT64_MAX) && !guard_->is_integer(0)) {
    refuse("the result does not fit in a long; to wrap, make an operand unsigned, as in 1ul");
  }
}

Lane Arithmetic::select(Ref condition, const Lane& a, const Lane& b) {
  const Scalar type = a.type == b.type ? a.type : common_type(a.type, b.type);
  return {graph.select(condition, promote(a, type).node, promote(b, type).node), type, false, a.tested && b.tested};
}

}  // namespace clrun
