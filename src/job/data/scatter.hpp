#pragma once

#include "expr/ir/contents.hpp"

namespace clrun {

/// How much chance there is in some data, told from a sample of its values alone. So the same bytes get the same
/// tolerance whether they were drawn at random or read from a file.
Scatter scatter_of(Contents& contents);

}  // namespace clrun
