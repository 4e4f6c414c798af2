#pragma once

#include <string>
#include <string_view>

// What can be told about OpenCL C without compiling it.
namespace clrun {

/// The end of the comment or the quoted literal that starts at `at`, or `at` if none does.
size_t skip_comment_or_literal(std::string_view text, size_t at);

/// If a text holds C++ raw strings, blanks everything but their insides and says so. Lines and columns stay as they
/// were.
bool unwrap_raw_strings(std::string& text);

/// Whether a program may have a variable that keeps its value from one launch to the next: one at program scope, or a
/// static one. When in doubt, it may.
bool may_keep_state(const std::string& text);

}  // namespace clrun
