#include "check/tolerance/precision.hpp"

#include <algorithm>
#include <unordered_set>

namespace clrun {
namespace {

/// Halves are for storing, unless a check says otherwise.
Scalar computed_in(Scalar stored) { return std::max(stored, Scalar::f32); }

Refs real_operands(Ref node) {
  Refs operands = node->op == Op::apply ? node->args : sources_of(node);
  if (node->op == Op::loop) operands = {Loop::of(node).result};
  std::erase_if(operands, [](Ref operand) { return !operand->real; });
  return operands;
}

}  // namespace

std::optional<Scalar> declared_format(Ref node) {
  if (!node->real) return std::nullopt;
  if (node->op == Op::load) return node->contents->stored_as.value_or(node->type);
  return node->traits().gives_declared_type ? node->type : node->traits().converts_to;
}

double unit_of(Scalar format) { return (format == Scalar::f64 ? 2 : 1) * unit_roundoff(format); }

Precision::Precision(const Claim& claim, const KernelMath& math) : math_(math) {
  // Results that are stored as floats say nothing of more precise arithmetic.
  std::optional<Scalar> stored;
  const Refs left = nodes_of(claim.left);
  for (const Ref node : claim.target ? left : nodes_under(left)) {
    if (node->op == Op::load && node->real && (claim.target || node->contents->is_result))
      stored = std::min(stored.value_or(Scalar::f64), computed_in(node->type));
  }
  widest_ = stored.value_or(Scalar::f64);
  usual_ = math.precision.value_or(stored.value_or(Scalar::f32));

  std::optional<Scalar> read;
  for (const Ref node : nodes_under(claim.roots())) {
    if (node->op == Op::load && node->real) read = std::min(read.value_or(Scalar::f64), computed_in(node->type));
    const Loop loop = node->op == Op::loop ? Loop::of(node) : Loop();
    for (size_t i = 0; i < loop.variables.size(); ++i) assigned_[loop.variables[i]] = {loop.starts[i], loop.updates[i]};
  }
  of_both_sides_ = read.value_or(Scalar::f32);

  std::unordered_set<Ref> seen;
  for (Refs pending = nodes_of(claim.right); !pending.empty();) {
    const Ref node = pending.back();
    pending.pop_back();
    has_float_operands_ |= node->op == Op::load && node->real && node->type != Scalar::f64;
    for (const Ref source : node->is(Role::to_double) ? Refs() : sources_of(node)) {
      if (seen.insert(source).second) pending.push_back(source);
    }
  }
}

Scalar Precision::of(Ref node, Scalar context) {
  if (math_.precision) return *math_.precision;
  return std::min(widest_, own(node).value_or(node->real ? context : usual_));
}

Scalar Precision::of_literal(Scalar context) const {
  return !math_.precision && has_float_operands_ ? std::min(context, Scalar::f32) : context;
}

Scalar Precision::before_conversion(Ref node) {
  return node->op == Op::load ? *declared_format(node) : of(node->operand(), of(node, usual_));
}

std::optional<Scalar> Precision::own(Ref node) {
  if (const std::optional<Scalar> declared = declared_format(node)) return computed_in(*declared);
  if (const auto known = own_.find(node); known != own_.end()) return known->second;
  if (node->op == Op::variable) return own_[node] = widest_reaching(node);
  std::optional<Scalar> widest;
  for (const Ref operand : real_operands(node)) widest = std::max(widest, own(operand));
  // In d * x * w or d + x - w, a kernel may take the two floats together first.
  if (widest == Scalar::f64 && node->real && floats_joined_by(node) > 1) widest = Scalar::f32;
  if (widest == Scalar::f64 && node->is_sum()) {
    // Nor need it wait for a double that is the same in every term.
    std::optional<Scalar> varying;
    for (const Ref factor : operands_of(Reduction::of(node).body, Role::multiply)) {
      if (factor->depends_on(Reduction::of(node).variable)) varying = std::max(varying, own(factor));
    }
    widest = varying.value_or(Scalar::f64);
  }
  return own_[node] = widest;
}

/// How many of the factors of a product, or of the terms of a chain, are floats.
size_t Precision::floats_joined_by(Ref node) {
  const auto is_chain = [](Ref part) { return part->is(Role::add) || part->is(Role::subtract); };
  size_t floats = 0;
  for (const Ref operand : is_chain(node) || node->is(Role::multiply) ? node->args : Refs()) {
    const bool goes_on = is_chain(node) ? is_chain(operand) : operand->is(Role::multiply);
    floats += own(operand) == Scalar::f32 ? 1 : goes_on ? floats_[operand] : 0;
  }
  return floats_[node] = floats;
}

/// A loop's variables feed each other in circles, so this is a search and not a recursion.
std::optional<Scalar> Precision::widest_reaching(Ref variable) {
  std::optional<Scalar> widest;
  std::unordered_set<Ref> seen{variable};
  for (Refs pending{variable}; !pending.empty();) {
    const Ref node = pending.back();
    pending.pop_back();
    if (const std::optional<Scalar> declared = declared_format(node)) {
      widest = std::max(widest, std::optional(computed_in(*declared)));
      continue;
    }
    for (const Ref source : node->op == Op::variable ? assigned_[node] : real_operands(node)) {
      if (seen.insert(source).second) pending.push_back(source);
    }
  }
  return widest;
}

}  // namespace clrun
