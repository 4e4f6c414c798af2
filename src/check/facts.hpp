#pragma once

#include <unordered_map>

#include "expr/graph.hpp"

namespace clrun {

/// What the kind of data behind a node says about how it rounds.
class Facts {
 public:
  /// Always a whole number: sums and products of such are exact while they are small.
  bool is_whole(Ref node);
  /// Fed by random or measured data, so that rounding errors mostly cancel.
  bool is_noisy(Ref node);

 private:
  std::unordered_map<Ref, bool> whole_;
  std::unordered_map<Ref, bool> noisy_;
};

/// The float type that a kernel is taken to compute `roots` in: double if they read doubles and no narrower float.
Scalar precision_of(const Refs& roots);

}  // namespace clrun
