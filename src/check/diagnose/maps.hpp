#pragma once

#include "check/compare/comparison.hpp"
#include "core/protocol/case_outcome.hpp"

// Where a 2-D result is wrong. Both give nothing for a claim of another shape.
namespace clrun {

/// A few lines of text: '.' where all is right, 'x' where some is wrong and '#' where all is.
Strings text_map(const Comparison& comparison);

Picture picture_of(const Comparison& comparison);

}  // namespace clrun
