#pragma once

#include "core/protocol/case_outcome.hpp"

namespace clrun {

/// One point of a tuning space, and how it fared.
struct Variant {
  Settings params;
  Status status = Status::passed;
  std::string reason;  ///< Why it cannot win, in a line.
  Timing timing;
  double build_seconds = 0;
  Resources resources;  ///< The most that any of its kernels needs.
  Strings files;        ///< That it read. A param may choose them.
  uint64_t digest_of_files = 0;
  std::vector<size_t> point;  ///< Which value of each axis it has.
};

}  // namespace clrun
