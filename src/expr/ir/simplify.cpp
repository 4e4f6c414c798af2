#include "expr/ir/simplify.hpp"

#include <algorithm>
#include <map>

namespace clrun {
namespace {

constexpr Interval yes{1, 1};
constexpr Interval no{0, 0};
constexpr Interval maybe{0, 1};

/// The smallest interval around some values; all integers if one of them would wrap.
Interval around(std::initializer_list<Wide> values) {
  const auto [low, high] = std::minmax(values);
  return low < INT64_MIN || high > INT64_MAX ? Interval{}
                                             : Interval{static_cast<int64_t>(low), static_cast<int64_t>(high)};
}

Interval range_of_type(Scalar type) { return around({lowest(type), highest(type)}); }

Interval decided(bool always, bool never) {
  if (always) return yes;
  return never ? no : maybe;
}

Interval range_of_binary(Role role, Interval a, Interval b) {
  const bool apart = a.high < b.low || b.high < a.low;
  const bool one_value = a.size() == 1 && b.size() == 1;
  switch (role) {
    case Role::add: return around({Wide{a.low} + b.low, Wide{a.high} + b.high});
    case Role::subtract: return around({Wide{a.low} - b.high, Wide{a.high} - b.low});
    case Role::multiply:
      return around({Wide{a.low} * b.low, Wide{a.low} * b.high, Wide{a.high} * b.low, Wide{a.high} * b.high});
    case Role::divide:
      return b.low > 0 && b.high > 0 ? around({a.low / b.low, a.low / b.high, a.high / b.low, a.high / b.high})
                                     : Interval{};
    case Role::remainder:
      return b.low > 0 && b.high > 0 ? Interval{a.low >= 0 ? 0 : 1 - b.high, std::clamp<int64_t>(a.high, 0, b.high - 1)}
                                     : Interval{};
    case Role::min: return {std::min(a.low, b.low), std::min(a.high, b.high)};
    case Role::max: return {std::max(a.low, b.low), std::max(a.high, b.high)};
    case Role::less: return decided(a.high < b.low, a.low >= b.high);
    case Role::less_equal: return decided(a.high <= b.low, a.low > b.high);
    case Role::equal: return decided(one_value && !apart, apart);
    case Role::not_equal: return decided(apart, one_value);
    case Role::bit_and:
      return a.low < 0 && b.low < 0
                 ? Interval{}
                 : Interval{0, std::min(a.low < 0 ? INT64_MAX : a.high, b.low < 0 ? INT64_MAX : b.high)};
    case Role::bit_or:
      return a.within(0, 1) && b.within(0, 1) ? Interval{std::max(a.low, b.low), std::max(a.high, b.high)} : Interval{};
    case Role::shift_right:
      return b.size() == 1 && b.within(0, 63) ? Interval{a.low >> b.low, a.high >> b.low} : around({a.low, a.high, 0});
    default: return {};
  }
}

Interval range_of_application(const Node& node) {
  const Role role = node.builtin->role;
  const Interval a = node.operand()->range;
  if (node.builtin->takes_real) return role != Role::other || node.traits().gives_truth ? maybe : Interval{};
  if (role == Role::select)
    return around({node.if_true()->range.low, node.if_true()->range.high, node.if_false()->range.low,
                   node.if_false()->range.high});
  if (role == Role::wrap) return range_of_type(node.type);
  if (role == Role::abs)
    return a.low == INT64_MIN || node.type == Scalar::u64 ? Interval{} : Interval{0, std::max(-a.low, a.high)};
  return node.args.size() == 2 ? range_of_binary(role, a, node.right()->range) : Interval{};
}

Ref folded(Graph& graph, const Node& node) {
  const bool exact = !node.real || node.is(Role::negate) || node.is(Role::to_real) || node.is(Role::abs);
  // A comparison of reals may lie within its rounding error, so it is left for the noisy runs.
  if (!exact || (node.builtin->takes_real && !node.real) || !std::ranges::all_of(node.args, &Node::is_constant))
    return nullptr;
  std::array<Cell, 3> in{};
  std::ranges::transform(node.args, in.begin(), &Node::value);
  return graph.constant(run_once(*node.builtin, in, node.type), node.real);
}

/// The operand that a binary operation on integers returns unchanged, if the other never matters.
Ref surviving_operand(Role role, Ref a, Ref b) {
  switch (role) {
    case Role::add:
    case Role::subtract:
    case Role::bit_or: return b->is_integer(0) ? a : nullptr;
    case Role::multiply:
    case Role::divide: return b->is_integer(1) ? a : nullptr;
    case Role::bit_and: return b->is_integer(1) && a->is_truth() ? a : nullptr;
    case Role::min: return a->range.high <= b->range.low && !b->may_fault ? a : nullptr;
    case Role::max: return a->range.low >= b->range.high && !b->may_fault ? a : nullptr;
    default: return nullptr;
  }
}

/// a % n or a & (n - 1) as a subtraction, if all values of `a` have the same quotient.
Ref without_wrap(Graph& graph, Role role, Ref a, Ref b) {
  if (!b->is_constant() || b->value <= 0 || b->value == INT64_MAX || a->range.low < 0) return nullptr;
  const bool masks = role == Role::bit_and && std::has_single_bit(static_cast<uint64_t>(b->value) + 1);
  const Cell period = masks ? b->value + 1 : b->value;
  if ((!masks && role != Role::remainder) || a->range.low / period != a->range.high / period) return nullptr;
  return graph.subtract(a, graph.integer(a->range.low / period * period));
}

Ref simplified_application(Graph& graph, const Node& node) {
  if (const Ref constant = folded(graph, node)) return constant;
  const Role role = node.builtin->role;
  const Ref a = node.operand();
  if (role == Role::select && a->is_constant()) return a->value != 0 ? node.if_true() : node.if_false();
  if (role == Role::select && node.if_true() == node.if_false() && !a->may_fault) return node.if_true();
  if (role == Role::wrap && a->range.within(node.range.low, node.range.high)) return a;
  if ((role == Role::abs || role == Role::to_double) && a->is(role)) return a;
  if (node.args.size() != 2) return nullptr;
  const Ref b = node.right();
  if (a == b && (role == Role::min || role == Role::max || role == Role::bit_and || role == Role::bit_or)) return a;
  if (a->real) return nullptr;
  // x - x % n is how many write the start of a row. As x / n * n it is seen to depend on the row alone.
  if (role == Role::subtract && b->is(Role::remainder) && b->left() == a && b->right()->range.low > 0) {
    return graph.multiply(graph.apply("/", {a, b->right()}), b->right());
  }
  if (const Ref unwrapped = without_wrap(graph, role, a, b)) return unwrapped;
  if (const Ref survivor = surviving_operand(role, a, b)) return survivor;
  return role == Role::subtract || role == Role::divide ? nullptr : surviving_operand(role, b, a);
}

Ref simplified_reduction(Graph& graph, const Node& node) {
  const Reduction over = Reduction::of(&node);
  if (over.variable->range.size() == 0) {
    // The body must go, since its index checks were dropped for a variable that has no value. The faults of the ends
    // and of nth's rank must stay.
    Ref value = graph.constant(node.op == Op::nth ? 0 : identity_of(*node.builtin), node.real);
    for (const Ref operand : {over.first, over.end, node.op == Op::nth ? node.rank() : over.end}) {
      if (operand->may_fault) value = graph.select(graph.truth(operand), value, value);
    }
    return value;
  }
  // n equal integers. Reals would round differently, and 0 times an infinity is not 0.
  if (node.is_sum() && !node.real && !over.body->depends_on(over.variable) && !over.body->may_fault) {
    return graph.multiply(graph.max(graph.subtract(over.end, over.first), graph.integer(0)), over.body);
  }
  return nullptr;
}

/// Adds `scale` times a node to a sum of multiples of other nodes. Null stands for the constant 1.
void add_terms(Ref node, uint64_t scale, std::map<Ref, uint64_t>& terms, int depth = 0) {
  const bool shallow = depth < 12;
  if (node->is_constant()) {
    terms[nullptr] += scale * static_cast<uint64_t>(node->value);
  } else if (shallow && (node->is(Role::add) || node->is(Role::subtract))) {
    add_terms(node->left(), scale, terms, depth + 1);
    add_terms(node->right(), node->is(Role::add) ? scale : 0 - scale, terms, depth + 1);
  } else if (shallow && node->is(Role::multiply) && std::ranges::any_of(node->args, &Node::is_constant)) {
    const auto [factor, rest] =
        node->left()->is_constant() ? std::pair(node->left(), node->right()) : std::pair(node->right(), node->left());
    add_terms(rest, scale * static_cast<uint64_t>(factor->value), terms, depth + 1);
  } else {
    terms[node] += scale;
  }
}

}  // namespace

Interval range_of(const Node& node) {
  if (node.real) return {};
  switch (node.op) {
    case Op::constant: return {node.value, node.value};
    case Op::apply: return range_of_application(node);
    case Op::load: return range_of_type(node.type);
    case Op::check_index: return {0, std::max<int64_t>(node.extent()->range.high, 1) - 1};
    case Op::check_divisor: return node.divisor()->range;
    default: return {};
  }
}

Ref simplified(Graph& graph, const Node& node) {
  if (!node.is_constant() && !node.real && node.range.size() == 1 && !node.may_fault)
    return graph.integer(node.range.low);
  switch (node.op) {
    case Op::apply: return simplified_application(graph, node);
    case Op::check_index:
      return node.index()->range.low >= 0 && node.index()->range.high < node.extent()->range.low ? node.index()
                                                                                                 : nullptr;
    case Op::check_divisor: return node.range.low > 0 || node.range.high < 0 ? node.divisor() : nullptr;
    case Op::reduce:
    case Op::nth: return simplified_reduction(graph, node);
    default: return nullptr;
  }
}

std::optional<int64_t> constant_difference(Ref end, Ref first) {
  std::map<Ref, uint64_t> terms;
  add_terms(end, 1, terms);
  add_terms(first, ~uint64_t{0}, terms);
  const bool varies =
      std::ranges::any_of(terms, [](const auto& term) { return term.first != nullptr && term.second != 0; });
  return varies ? std::nullopt : std::optional(static_cast<int64_t>(terms[nullptr]));
}

std::map<Ref, uint64_t> linear_terms(Ref node) {
  std::map<Ref, uint64_t> terms;
  add_terms(node, 1, terms);
  return terms;
}

bool moves_with(Ref index, Ref variable) {
  return std::ranges::any_of(linear_terms(index), [&](const auto& term) {
    const auto [node, scale] = term;
    return node != nullptr && scale != 0 &&
           (node == variable || (node->op == Op::check_index && moves_with(node->index(), variable)));
  });
}

bool steps_with(Ref index, Ref variable) {
  return std::ranges::any_of(linear_terms(index), [&](const auto& term) {
    const auto [node, scale] = term;
    if (node == nullptr || scale != 1) return false;
    const bool passes_through = node->op == Op::check_index || node->is(Role::min) || node->is(Role::max);
    return node == variable || (passes_through && steps_with(node->args.front(), variable));
  });
}

}  // namespace clrun
