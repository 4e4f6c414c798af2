#pragma once

#include "source/text/handover.hpp"

namespace clrun {

/// A driver's build log in the user's terms: with their own file names and lines, the source line under each message
/// that lacks it, and a finding for each error.
///
///     error: /tmp/tempfile_X.cl:41:8: expected ';'        blur.cl:3:8: error: expected ';'
///                                                             y = 1
///                                                                  ^
Error build_error(const Source& source, const CompilerPaths& paths, std::string_view log);

/// The warnings in the log of a build that has succeeded, as far as they are about the user's lines.
Strings build_warnings(const Source& source, const CompilerPaths& paths, std::string_view log);

/// An error in a log that names a place.
struct LoggedError {
  size_t line;  ///< Of the main text, or of what was appended to it; 0 for a header.
  std::string message;
};

std::vector<LoggedError> errors_in(const Source& source, const CompilerPaths& paths, std::string_view log);

}  // namespace clrun
