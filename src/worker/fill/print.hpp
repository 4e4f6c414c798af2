#pragma once

#include "expr/ir/contents.hpp"

namespace clrun {

std::string element_text(Contents& contents, size_t index);

/// A buffer as lines of text for --print. Of a large one, the start and the end are shown.
std::string buffer_text(const std::string& name, Contents& contents);

}  // namespace clrun
