#pragma once

#include "check/tolerance/noise.hpp"

namespace clrun {

/// Rewrites a reference into the outcome of a run: its value if every decision goes as in the run, but nothing else
/// errs. So the outcome less the reference is a jump, and the run's value less the outcome is rounding.
///
///     reference   x * 0.1 < 1 ? exp(x) : 0
///     value       ~(x * 0.1) < 1 ? ~exp(x) : 0
///     outcome     ~(x * 0.1) < 1 ? exp(x) : 0
class Outcome {
 public:
  Outcome(Graph& graph, Precision& precision, Noise& noise) : graph_(graph), precision_(precision), noise_(noise) {}

  Ref of(Ref node, Scalar context);

 private:
  Ref derive(Ref node, Scalar format);
  Ref of_jumping_loop(Ref node, Ref in_run, Scalar format);

  Graph& graph_;
  Precision& precision_;
  Noise& noise_;
  /// Inside a loop that jumps: for each real variable, which holds the run's value, the one that holds its outcome.
  Replacements copies_;
  std::map<std::pair<Ref, Scalar>, Ref> known_;
};

}  // namespace clrun
