#include "check/tolerance/outcome.hpp"

#include <algorithm>

#include "check/tolerance/exactness.hpp"

namespace clrun {

Ref Outcome::of(Ref node, Scalar context) {
  const Scalar format = precision_.of(node, context);
  if (const auto known = known_.find({node, format}); known != known_.end()) return known->second;
  const Ref derived = derive(node, format);
  return known_[{node, format}] = derived;
}

Ref Outcome::derive(Ref node, Scalar format) {
  if (copies_.contains(node)) return copies_.at(node);
  const Ref in_run = noise_.value(node, format);
  const bool has_copies = std::ranges::any_of(node->free, [&](Ref variable) { return copies_.contains(variable); });
  if (in_run == node && !has_copies) return node;
  if (node->is_constant()) return noise_.chosen_literal(node, format);
  if (!node->real || is_decision(precision_, node)) return in_run;
  if (node->op == Op::loop && std::ranges::any_of(nodes_under({node}), [&](Ref part) { return noise_.jumps(part); }))
    return of_jumping_loop(node, in_run, format);

  Refs args;
  for (const Ref arg : node->args) args.push_back(of(arg, format));
  const Ref calm = graph_.rebuild(node, args);
  const Ref period = period_of(graph_, calm);
  if (period == nullptr) return calm;
  // fract(x) has jumped if the run's value is about a period away.
  const Ref wraps = graph_.apply("rint", {graph_.apply("/", {graph_.subtract(in_run, calm), period})});
  const Ref wrapped = graph_.add(calm, graph_.multiply(wraps, period));
  return graph_.select(graph_.less(graph_.real(0), graph_.abs(wraps)), wrapped, calm);
}

/// The run's loop, which also carries each real without its errors.
Ref Outcome::of_jumping_loop(Ref node, Ref in_run, Scalar format) {
  invariant(in_run->op == Op::loop, "a run of a loop is a loop");
  const Loop plain = Loop::of(node);
  Outcome inside(graph_, precision_, noise_);
  inside.copies_ = copies_;
  for (const Ref variable : plain.variables) {
    if (variable->real) inside.copies_[variable] = graph_.variable("", {}, true);
  }
  Loop both = Loop::of(in_run);
  for (size_t i = 0; i < plain.variables.size(); ++i) {
    if (!plain.variables[i]->real) continue;
    const Scalar held_in = precision_.of(plain.variables[i], format);
    both.variables.push_back(inside.copies_.at(plain.variables[i]));
    both.starts.push_back(of(plain.starts[i], held_in));
    both.updates.push_back(inside.of(plain.updates[i], held_in));
  }
  // Where errors grow, values that follow another's decisions run away. Jumps and rounding are then all one.
  const Ref calm = inside.of(plain.result, format);
  const Ref apart = graph_.abs(graph_.subtract(calm, both.result));
  both.result = graph_.select(graph_.at_most(apart, graph_.multiply(graph_.real(0.1), graph_.abs(both.result))), calm,
                              both.result);
  return graph_.loop(both, node->site);
}

}  // namespace clrun
