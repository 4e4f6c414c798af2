#pragma once

#include "expr/contents.hpp"

namespace clrun {

/// A buffer as lines of text for --print. Of a large one, the start and the end are shown.
std::string buffer_text(const std::string& name, Contents& contents);

}  // namespace clrun
