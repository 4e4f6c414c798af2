#pragma once

#include <optional>

#include "expr/syntax/syntax.hpp"

namespace clrun {

/// A check as it was written.
struct Check {
  Syntax that;
  std::optional<Syntax> ranges, where, repeat, outliers;
  /// Each is empty, one amount for all lanes, or one for each.
  std::vector<Syntax> ulp, abs, rel;
  /// What the kernel computes in, if that is not what its operands say.
  std::optional<Scalar> precision;
  bool partial = false;
  bool rest_is_untouched = false;
  bool weak = false;

  [[nodiscard]] bool states_tolerance() const { return !ulp.empty() || !abs.empty() || !rel.empty(); }
};

}  // namespace clrun
