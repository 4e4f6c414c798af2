#pragma once

#include "core/platform/streams.hpp"

namespace clrun {

/// A console takes UTF-16, and not every one knows ANSI codes.
bool write_to_console(Stream stream, std::string_view text);

}  // namespace clrun
