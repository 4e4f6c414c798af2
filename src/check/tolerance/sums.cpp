#include "check/tolerance/sums.hpp"

#include <algorithm>

#include "check/tolerance/errors.hpp"
#include "check/tolerance/precision.hpp"
#include "check/tolerance/thresholds.hpp"
#include "expr/ir/space.hpp"

namespace clrun {
namespace {

/// f(n).
Ref growth(Graph& graph, Ref count, Scatter scatter) {
  const Ref n = graph.to_real(count);
  const auto at_most = [&](double most) { return graph.min(n, graph.real(most)); };
  const Ref additions = graph.subtract(at_most(thresholds::few_terms), graph.real(1));
  const Ref random =
      graph.max(graph.apply("sqrt", {n}), graph.multiply(graph.real(2), graph.apply("sqrt", {additions})));
  if (scatter >= Scatter::independent) return random;
  return graph.max(random, scatter == Scatter::regular
                               ? at_most(thresholds::leaning_terms)
                               : graph.multiply(graph.real(0.5), at_most(thresholds::unlucky_terms)));
}

Refs variables_of(Ref sum) {
  Refs variables;
  for (; sum->is_sum(); sum = Reduction::of(sum).body) variables.push_back(Reduction::of(sum).variable);
  return variables;
}

double length_of(Ref sum) {
  return sum->is_sum() ? typical_length(Reduction::of(sum)) * length_of(Reduction::of(sum).body) : 1;
}

/// The sum in `alpha * sum(...)` or `sum(...) / n`, whose terms a kernel may scale and add one by one; or null.
Ref scaled_sum(Ref node) {
  if (node->is_sum()) return node;
  if (node->is(Role::divide) || node->is(Role::negate)) return scaled_sum(node->operand());
  const Refs factors = operands_of(node, Role::multiply);
  const auto sum = std::ranges::find_if(factors, &Node::is_sum);
  return sum == factors.end() ? nullptr : *sum;
}

/// The terms of a chain of + and -, without their signs.
void add_summands(Ref node, Refs& summands) {
  constexpr size_t most = 16;
  if (!is_addition(node) || summands.size() > most) return summands.push_back(node);
  for (const Ref operand : node->args) add_summands(operand, summands);
}

/// Whether a kernel may compute the sum of w[k] * (x[k] - c) as two sums that cancel.
bool may_be_multiplied_out(Ref term) {
  return std::ranges::any_of(operands_of(term, Role::multiply), [](Ref factor) {
    const Ref inside = factor->is(Role::to_real) ? factor->operand() : factor;
    return inside->is(Role::add) || inside->is(Role::subtract);
  });
}

Refs summands_of(Ref node) {
  Refs summands;
  add_summands(node, summands);
  return summands;
}

Ref root_sum_square(Graph& graph, Ref sum) {
  // Factor by factor, which keeps a matrix product recognisable.
  Ref square = nullptr;
  for (const Ref factor : operands_of(term_of(sum), Role::multiply)) {
    const Ref twice = graph.multiply(factor, factor);
    square = square == nullptr ? twice : graph.multiply(square, twice);
  }
  return graph.apply("sqrt", {with_term(graph, sum, square)});
}

}  // namespace

Ref term_of(Ref sum) { return sum->is_sum() && sum->real ? term_of(Reduction::of(sum).body) : sum; }

Ref with_term(Graph& graph, Ref sum, Ref term, std::string_view combiner) {
  if (!sum->is_sum()) return term;
  Reduction over = Reduction::of(sum);
  over.body = with_term(graph, over.body, term, combiner);
  return graph.reduce(combiner, over);
}

Ref first_term(Graph& graph, Ref sum) {
  Replacements lowest;
  for (const Ref variable : variables_of(sum)) lowest[variable] = graph.integer(variable->range.low);
  return substitute(graph, term_of(sum), lowest);
}

double most_terms(const Claim& claim) {
  double most = 1;
  for (const Ref node : nodes_under(claim.roots())) most = std::max(most, node->real ? length_of(node) : 1);
  return most;
}

Ref size_of_terms(Graph& graph, Ref node, int depth) {
  constexpr int deepest = 8;
  if (!node->real || depth > deepest) return graph.real(0);
  const auto of = [&](Ref operand) { return size_of_terms(graph, operand, depth + 1); };
  if (is_addition(node)) return graph.max(of(node->left()), of(node->right()));
  if (node->is(Role::negate) || node->is(Role::abs) || node->is(Role::to_double)) return of(node->operand());
  if (node->is(Role::divide) && !node->right()->reads_result)
    return graph.apply("/", {of(node->left()), graph.abs(node->right())});
  if (node->is(Role::multiply)) return graph.multiply(of(node->left()), of(node->right()));
  if (node->reads_result) return graph.real(0);
  return node->is_sum() ? root_sum_square(graph, node) : graph.abs(node);
}

/// |term|, in a form that keeps a matrix product or a choice by key recognisable.
Ref Sums::magnitude(Ref term) {
  Ref product = nullptr;
  for (const Ref factor : operands_of(term, Role::multiply)) {
    Ref size = factor->is(Role::to_real) && factor->operand()->range.low >= 0 ? factor : graph_.abs(factor);
    if (factor->is(Role::select))
      size = graph_.select(factor->condition(), graph_.abs(factor->if_true()), graph_.abs(factor->if_false()));
    product = product == nullptr ? size : graph_.multiply(product, size);
  }
  return product;
}

const Sums::Terms& Sums::terms(Ref node) {
  if (const auto known = terms_.find(node); known != terms_.end()) return known->second;
  const Terms derived = node->is_sum() ? terms_of_sum(node) : derive_terms(node);
  return terms_.emplace(node, derived).first->second;
}

Sums::Terms Sums::derive_terms(Ref node) {
  if (!is_addition(node) && !node->is(Role::select)) {
    const bool nothing = node->is_constant() && node->value == 0;
    return {graph_.integer(nothing ? 0 : 1), magnitude(node), errors::resolution(graph_, node)};
  }
  const auto part = [&](Ref operand) -> Terms {
    const Ref sum = scaled_sum(operand);
    if (sum == nullptr) return terms(operand);
    // c + alpha * sum(...) may be computed by adding each term to c. No kernel does that with x[k] - sum(x) / n.
    const bool is_shared_mean = operand->is(Role::divide) && sum->free.size() < node->free.size();
    return {is_shared_mean ? graph_.integer(1) : count(sum), graph_.abs(operand), errors::resolution(graph_, operand)};
  };
  const Terms a = part(is_addition(node) ? node->left() : node->if_true());
  const Terms b = part(is_addition(node) ? node->right() : node->if_false());
  if (is_addition(node))
    return {graph_.add(a.count, b.count), graph_.add(a.magnitude, b.magnitude), graph_.min(a.resolution, b.resolution)};
  const Ref condition = node->condition();
  return {graph_.select(condition, a.count, b.count), graph_.select(condition, a.magnitude, b.magnitude),
          graph_.select(condition, a.resolution, b.resolution)};
}

Sums::Terms Sums::terms_of_sum(Ref sum) {
  const Ref term = term_of(sum);
  Terms each = terms(term);
  // sum(r in ..., w[r] * sum(c in ...)) may be computed as one long sum.
  if (const Ref inner = scaled_sum(term); inner != nullptr && inner->depends_on(variables_of(sum).back()))
    each.count = count(inner);
  const double known = facts_.resolution(term);
  const bool is_tested = known == 0 && length_of(sum) <= thresholds::tested_terms;
  return {with_term(graph_, sum, each.count), with_term(graph_, sum, each.magnitude),
          is_tested ? with_term(graph_, sum, each.resolution, "min") : graph_.real(known)};
}

Scatter Sums::scatter(Ref node, Scalar format) {
  if (rounds_to_zero_ && format != Scalar::f64) return Scatter::regular;
  // Squares of doubles could overflow, and beyond 1 / u terms a running total stalls.
  if (node->is_sum() && facts_.is_fine(node) && format != Scalar::f64 && length_of(node) * unit_of(format) <= 1) {
    const Refs variables = variables_of(node);
    if (std::ranges::all_of(summands_of(term_of(node)),
                            [&](Ref part) { return is_random_walk(part, variables) && !may_be_multiplied_out(part); }))
      return Scatter::independent;
  }
  return facts_.is_irregular(node) ? Scatter::irregular : Scatter::regular;
}

/// A random walk stays near the line to its end, and strays from it by about the root of its squares.
Ref Sums::size_of_walk(Ref sum) {
  Ref size = graph_.real(0);
  for (const Ref summand : summands_of(term_of(sum))) {
    const Ref part = with_term(graph_, sum, summand);
    const Ref stray = graph_.multiply(graph_.real(2), root_sum_square(graph_, part));
    size = graph_.add(size, graph_.add(graph_.abs(part), stray));
  }
  return size;
}

/// 2 u f(n)
Ref Sums::relative_tolerance(Ref node, Scalar format, Scatter rule) {
  // The products in a term of a sum(...) are not moved one by one, so they are allowed for here.
  const size_t products = node->is_sum() ? operands_of(term_of(node), Role::multiply).size() - 1 : 0;
  const Ref factor = graph_.add(growth(graph_, count(node), rule), graph_.real(static_cast<double>(products)));
  const Ref relative = graph_.multiply(graph_.real(2 * unit_of(format)), factor);
  return count(node)->is_constant() ? graph_.constant(plain_value(relative), true) : relative;
}

Ref Sums::tolerance(Ref node, Scalar format) {
  const Terms& all = terms(node);
  const Scatter kind = scatter(node, format);
  const Ref size = kind == Scatter::independent ? size_of_walk(node) : all.magnitude;
  const Ref amount = graph_.multiply(relative_tolerance(node, format, kind), size);
  if (facts_.is_fine(node)) return amount;
  const Ref exact_up_to = graph_.multiply(graph_.real(1 / unit_roundoff(format)), all.resolution);
  return graph_.select(graph_.at_most(size, exact_up_to), graph_.real(0), amount);
}

Ref Sums::tolerance_for_scaling(Ref node, Scalar format) {
  if (!node->is(Role::multiply) && !node->is(Role::divide)) return nullptr;
  Ref sum = node->left();
  Ref scale = node->right();
  if (node->is(Role::multiply) && scale->is_sum()) std::swap(sum, scale);
  if (!sum->is_sum()) return nullptr;
  if (facts_.resolution(sum) == 0 || facts_.resolution(node) > 0) return nullptr;
  const Terms& all = terms(sum);
  const Ref relative = graph_.multiply(graph_.real(2 * unit_of(format)), growth(graph_, all.count, Scatter::irregular));
  const Ref amount = graph_.rebuild(node, Refs{graph_.multiply(relative, all.magnitude), graph_.abs(scale)});
  const Ref hides_a_term = graph_.less(graph_.real(0.25), graph_.multiply(relative, graph_.to_real(all.count)));
  return graph_.select(hides_a_term, graph_.real(0), amount);
}

double Sums::least_tolerance(Ref node, Scalar format) {
  const Ref fewest = graph_.integer(std::max<Cell>(count(node)->range.low, 1));
  return 2 * unit_of(format) * real_of(plain_value(growth(graph_, fewest, scatter(node, format))));
}

}  // namespace clrun
