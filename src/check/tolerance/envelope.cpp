#include "check/tolerance/envelope.hpp"

#include <algorithm>

#include "check/tolerance/outcome.hpp"

namespace clrun {
namespace {

/// Whether a node never falls as an operand rises, and adds no error of its own.
bool is_rising(Ref node) {
  if (node->op != Op::apply && node->op != Op::reduce) return false;
  const Role role = node->builtin->role;
  if (role == Role::bit_and || role == Role::bit_or) return std::ranges::all_of(node->args, &Node::is_truth);
  return role == Role::min || role == Role::max || (role == Role::add && !node->real) ||
         (role == Role::to_real && node->operand()->is_truth());
}

}  // namespace

Envelope::Envelope(Graph& graph, KernelModel& model, std::initializer_list<RunSet> sets)
    : graph_(graph), model_(model) {
  for (const RunSet& set : sets) {
    const Ref run = set.number(graph);
    sources_.push_back({set, run, Noise(graph, model, set.kind, run)});
  }
}

Ref Envelope::end(Ref node, Scalar context, bool upper) {
  const Scalar format = model_.precision.of(node, context);
  if (sources_[0].noise.value(node, format) == node) return node;
  if (const auto known = ends_.find({node, format, upper}); known != ends_.end()) return known->second;
  const Ref derived = derive_end(node, format, upper);
  return ends_[{node, format, upper}] = derived;
}

Ref Envelope::derive_end(Ref node, Scalar format, bool upper) {
  const auto at = [&](Ref operand, bool side) { return end(operand, format, side); };
  if (node->is(Role::less) || node->is(Role::less_equal))
    return of_order(node->builtin->name, node->left(), node->right(), format, upper);
  if (node->is(Role::equal) || node->is(Role::not_equal)) return of_equality(node, format, upper);
  if (node->is(Role::select)) {
    const Ref a = at(node->if_true(), upper);
    const Ref b = at(node->if_false(), upper);
    const Ref either = upper ? graph_.max(a, b) : graph_.min(a, b);
    return graph_.select(at(node->condition(), false), a, graph_.select(at(node->condition(), true), either, b));
  }
  if (node->is(Role::abs) && node->real) {
    const Ref near = at(node->operand(), upper);
    const Ref far = graph_.apply("$negate", {at(node->operand(), !upper)});
    return graph_.apply("$max_or_nan", {graph_.max(near, far), graph_.real(0)});
  }
  if (!is_rising(node)) return over_runs(node, nullptr, format, upper);
  Refs args = node->args;
  for (Ref& arg : args) {
    if (node->op == Op::apply || arg == Reduction::of(node).body) arg = at(arg, upper);
  }
  return graph_.rebuild(node, args);
}

Ref Envelope::of_order(std::string_view symbol, Ref a, Ref b, Scalar format, bool upper) {
  const auto is_leaf = [&](Ref side) {
    return side->real && end(side, format, upper) != side && !is_rising(side) && !side->is(Role::abs) &&
           !side->is(Role::select);
  };
  if (!is_leaf(a) || !is_leaf(b)) return graph_.apply(symbol, {end(a, format, !upper), end(b, format, upper)});
  // Equal values err equally, so x * x < x * x holds in no run.
  const Ref in_runs = graph_.apply(symbol, {over_runs(a, b, format, !upper), graph_.real(0)});
  const Ref as_written = graph_.apply(symbol, {a, b});
  const Ref has_difference = graph_.apply("isfinite", {graph_.subtract(a, b)});
  return graph_.select(has_difference, in_runs, as_written);
}

Ref Envelope::of_equality(Ref node, Scalar format, bool upper) {
  // Two values may be equal if their spans overlap, and surely are if neither can be below the other.
  const bool may = upper == node->is(Role::equal);
  const auto at_most = [&](Ref a, Ref b) { return of_order("<=", a, b, format, may); };
  const Ref equal = graph_.both(at_most(node->left(), node->right()), at_most(node->right(), node->left()));
  return node->is(Role::equal) ? equal : graph_.is_not(equal);
}

/// An end of `node`, or of `node` less `subtracted`.
Ref Envelope::over_runs(Ref node, Ref subtracted, Scalar format, bool upper) {
  const auto difference = [&](const auto& of) {
    return subtracted == nullptr ? of(node) : graph_.subtract(of(node), of(subtracted));
  };
  const Ref plain = difference([](Ref side) { return side; });
  const std::string_view combiner = upper ? "max" : "min";
  Ref extreme = plain;
  for (Source& source : sources_) {
    Outcome outcome(graph_, model_.precision, source.noise);
    const Ref value = difference([&](Ref side) {
      const Ref in_run = source.noise.value(side, format);
      if (!side->real || source.set.kind != RunKind::noisy) return in_run;
      // The farthest noisy run goes about 1.7 tolerances.
      const Ref calm = outcome.of(side, format);
      return graph_.add(calm, graph_.multiply(graph_.real(0.6), graph_.subtract(in_run, calm)));
    });
    const Reduction over{source.run, graph_.integer(source.set.first), graph_.integer(source.set.end()), value,
                         graph_.integer(1)};
    extreme = graph_.apply(combiner, {extreme, graph_.reduce(combiner, over)});
  }
  if (plain->real && plain->reads_result) {
    // Huge results that cancel must not buy more than a tenth of the terms that the host supplied.
    const Ref most = graph_.multiply(graph_.real(upper ? 0.1 : -0.1), size_of_terms(graph_, plain));
    const Ref capped = graph_.apply(upper ? "min" : "max", {extreme, graph_.add(plain, most)});
    extreme = graph_.select(graph_.truth(most), capped, extreme);
  }
  // A run that gives NaN is passed over, but a reference that does is not.
  return graph_.select(graph_.equal(plain, plain), extreme, plain);
}

}  // namespace clrun
