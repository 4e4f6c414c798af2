#include "check/allowance/envelope.hpp"

#include <algorithm>

namespace clrun {
namespace {

/// Whether a node never falls as an operand rises, and adds no error of its own.
bool is_rising(Ref node) {
  if (node->op != Op::apply && node->op != Op::reduce) return false;
  const Role role = node->builtin->role;
  if (role == Role::bit_and || role == Role::bit_or) return std::ranges::all_of(node->args, &Node::is_truth);
  return role == Role::min || role == Role::max || (role == Role::add && !node->real) ||
         (role == Role::to_real && node->args[0]->is_truth());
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
  const auto operand = [&](size_t index, bool side) { return end(node->args[index], format, side); };
  if (node->is(Role::less) || node->is(Role::less_equal))
    return graph_.rebuild(node, {operand(0, !upper), operand(1, upper)});
  if (node->is(Role::equal) || node->is(Role::not_equal)) return of_equality(node, format, upper);
  if (node->is(Role::select)) {
    const Ref a = operand(1, upper);
    const Ref b = operand(2, upper);
    const Ref either = upper ? graph_.max(a, b) : graph_.min(a, b);
    return graph_.select(operand(0, false), a, graph_.select(operand(0, true), either, b));
  }
  if (node->is(Role::abs) && node->real) {
    const Ref near = operand(0, upper);
    const Ref far = graph_.apply("$negate", {operand(0, !upper)});
    return graph_.apply("$max_or_nan", {graph_.max(near, far), graph_.real(0)});
  }
  if (!is_rising(node)) return over_runs(node, format, upper);
  Refs args = node->args;
  for (size_t i = 0; i < args.size(); ++i) {
    if (node->op == Op::apply || args[i] == Reduction::of(node).body) args[i] = operand(i, upper);
  }
  return graph_.rebuild(node, args);
}

Ref Envelope::of_equality(Ref node, Scalar format, bool upper) {
  // Two values may be equal if their spans overlap, and surely are if neither can be below the other.
  const bool may = upper == node->is(Role::equal);
  const auto at_most = [&](Ref a, Ref b) { return graph_.at_most(end(a, format, !may), end(b, format, may)); };
  const Ref equal = graph_.both(at_most(node->args[0], node->args[1]), at_most(node->args[1], node->args[0]));
  return node->is(Role::equal) ? equal : graph_.is_not(equal);
}

/// A run that gives NaN is passed over, but a reference that does is not.
Ref Envelope::over_runs(Ref node, Scalar format, bool upper) {
  const std::string_view combiner = upper ? "max" : "min";
  Ref extreme = node;
  for (Source& source : sources_) {
    const Reduction over{source.run, graph_.integer(source.set.first), graph_.integer(source.set.end()),
                         source.noise.value(node, format), graph_.integer(1)};
    extreme = graph_.apply(combiner, {extreme, graph_.reduce(combiner, over)});
  }
  return graph_.select(graph_.equal(node, node), extreme, node);
}

}  // namespace clrun
