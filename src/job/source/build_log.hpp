#pragma once

#include "job/source/source.hpp"

namespace clrun {

/// A driver's build log in the user's terms: with their own file names and lines, the source line under each message
/// that lacks it, and a finding for each error.
///
///     error: /tmp/tempfile_X.cl:41:8: expected ';'        blur.cl:3:8: error: expected ';'
///                                                             y = 1
///                                                                  ^
Error build_error(const Source& source, std::string_view log);

}  // namespace clrun
