#pragma once

#include "check/tolerance/noise.hpp"

namespace clrun {

/// The least and the greatest value that a truth or a count takes if each comparison in it may go as it does in any
/// run. It is for comparisons that a check makes and a kernel does not: no one run makes
///
///     all(k in 0..n, y[k] == x[k] / 3)
///
/// hold, but for each k the kernel's value lies between those of some runs.
class Envelope {
 public:
  Envelope(Graph& graph, KernelModel& model, std::initializer_list<RunSet> sets);

  Ref low(Ref node) { return end(node, model_.precision.usual(), false); }
  Ref high(Ref node) { return end(node, model_.precision.usual(), true); }

 private:
  struct Source {
    RunSet set;
    Ref run;
    Noise noise;
  };

  Ref end(Ref node, Scalar context, bool upper);
  Ref derive_end(Ref node, Scalar format, bool upper);
  Ref of_equality(Ref node, Scalar format, bool upper);
  Ref of_order(std::string_view symbol, Ref a, Ref b, Scalar format, bool upper);
  Ref over_runs(Ref node, Ref subtracted, Scalar format, bool upper);

  Graph& graph_;
  KernelModel& model_;
  std::vector<Source> sources_;
  std::map<std::tuple<Ref, Scalar, bool>, Ref> ends_;
};

}  // namespace clrun
