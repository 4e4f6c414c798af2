#pragma once

#include "job/slice.hpp"

namespace clrun {

/// What --explain is given: "y[17, 3]", "17, 3" or "tile", perhaps followed by "@2" or "@reduce".
struct ExplainTarget {
  std::string text;
  Slice slice;         ///< Its name is empty for a work-item.
  Shape item;          ///< A global id.
  std::string launch;  ///< A number from 1, or a kernel. If it is empty, the last one is meant.
};

ExplainTarget parse_explain_target(std::string_view text);

}  // namespace clrun
