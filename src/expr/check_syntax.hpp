#pragma once

#include <optional>

#include "expr/syntax.hpp"

namespace clrun {

/// A check as it was written.
struct Check {
  Syntax that;
  std::optional<Syntax> ranges, where, repeat, ulp, abs, rel, outliers;
  bool partial = false;
};

}  // namespace clrun
