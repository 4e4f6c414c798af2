#pragma once

#include <string>
#include <string_view>

namespace clrun {

/// A JSON string literal.
std::string json_quoted(std::string_view text);
/// `text` with a replacement character for whatever is not UTF-8.
std::string valid_utf8(std::string_view text);
/// The same with its control characters spelt out, but for tabs and line ends, so that it cannot drive a terminal.
std::string printable(std::string_view text);

}  // namespace clrun
