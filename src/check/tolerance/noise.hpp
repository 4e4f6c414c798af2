#pragma once

#include <map>

#include "check/tolerance/accuracy.hpp"
#include "check/tolerance/kernel_model.hpp"
#include "check/tolerance/run.hpp"
#include "check/tolerance/sums.hpp"

namespace clrun {

/// Rewrites a reference into some of its runs. This is stochastic arithmetic, applied to the reference in place of the
/// kernel. Unlike intervals it knows that two uses of a value share its error, so an error that shrinks does shrink.
///
///     reference      r - (r * r - v) / (2 * r)
///     noisy run      ~(r - ~(~(~(r * r) - v) / (2 * r)))       ~x is x * (1 + its tolerance * a hash of x)
///     rounding run   the same with each ~ a rounding to float
///
/// A sum is moved once, by its rule, so that a matrix product stays one. A run is made of ordinary nodes, and is
/// planned and evaluated like the reference, with faults ignored.
///
/// least_allowance() must never exceed what these runs allow, so a rule that changes here may have to change there.
class Noise {
 public:
  /// `run` is the number of the run, which is of that `kind`.
  Noise(Graph& graph, KernelModel& model, RunKind kind, Ref run)
      : graph_(graph), model_(model), sums_(graph, model), kind_(kind), run_(run) {}

  /// The value of `node` in the run, where what takes it works in `context`.
  Ref value(Ref node, Scalar context);
  /// Whether the run's errors may make `node` jump, on the spot or by way of a loop's variable.
  bool jumps(Ref node);
  /// A kernel that mixes floats with doubles may have a literal or a param of a double operation as a float. That is a
  /// choice and not an error, so it is part of a run's outcome.
  Ref chosen_literal(Ref node, Scalar format);
  /// A real of the run as it is read back from a buffer that is less precise than `format`.
  Ref stored(Ref value, const Contents& buffer, Scalar format);

 private:
  using Memo = std::map<std::pair<Ref, Scalar>, Ref>;

  Ref derive_value(Ref node, Scalar format);
  Refs values_of_arguments(Ref node, Scalar format);
  Ref literal(Ref node, Scalar format);
  Ref load(Ref node, Scalar format);
  Ref operation(Ref node, Scalar format);
  Ref correctly_rounded(Ref result, Scalar format, Ref is_exact);
  Ref approximated(Ref result, Ref argument, const Accuracy& accuracy, Scalar format);
  Ref held(Ref result, Scalar format);
  Ref addition(Ref node, Scalar format);
  Ref partial_sum(Ref node, Ref chain, Scalar format);
  Ref fused(Ref node, Ref unfused, Scalar format);
  Ref sum(Ref node, Scalar format);
  Ref serial_sum(Ref node, Ref start, Ref wanted, Scalar format);
  Ref bare_sum(Ref node, Scalar format);
  Ref product(Ref node, Scalar format);
  Ref loop(Ref node, Scalar format);
  Ref moved(Ref result, Ref second_key, Ref tolerance, Scalar format);
  Ref run_for(Ref key, Scalar format);
  Ref is_run(int number) { return graph_.equal(run_, graph_.integer(number)); }

  Graph& graph_;
  KernelModel& model_;
  Sums sums_;
  RunKind kind_;
  Ref run_;
  Refs mixed_literals_;
  Memo values_, partial_sums_, bare_sums_;
};

}  // namespace clrun
