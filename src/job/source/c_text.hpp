#pragma once

#include <string>
#include <string_view>

// What can be told about OpenCL C without compiling it.
namespace clrun {

/// Turns a part of a text into spaces, but keeps its line breaks.
void blank(std::string& text, size_t from, size_t to);

/// The end of the comment or the quoted literal that starts at `at`, or `at` if none does.
size_t skip_comment_or_literal(std::string_view text, size_t at);

/// With its comments blanked.
std::string without_comments(std::string text);

/// Whether a program may have a variable that keeps its value from one launch to the next: one at program scope, or a
/// static one. When in doubt, it may.
bool may_keep_state(const std::string& text);

}  // namespace clrun
