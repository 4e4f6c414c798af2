#pragma once

#include "expr/ir/contents.hpp"

namespace clrun {

/// The target of a "repeat" as a step reads it, with doubles in place of floats. It holds one copy for each of the runs
/// that are taken together, one after the other.
class RepeatState : public Contents {
 public:
  RepeatState(Contents& start, size_t copies);

  /// Nothing is known of the values that later steps will give.
  double resolution(size_t /*leaf*/) override { return 0; }

 private:
  View fetch(size_t /*first*/, size_t /*count*/) override { return {values_.data(), 0, layout.count()}; }

  Array values_;
};

}  // namespace clrun
