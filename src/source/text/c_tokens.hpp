#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace clrun {

/// A name, a number, a quoted literal, "##" or any other single character.
struct CToken {
  std::string text;
  size_t from = 0;  ///< With `to`, where it stands in the file.
  size_t to = 0;
  bool follows_space = false;

  bool operator==(std::string_view wanted) const { return text == wanted; }
};
using CTokens = std::vector<CToken>;

/// A file with its continued lines joined and its comments dropped. No condition is evaluated, so it has all branches.
struct TokenizedC {
  std::vector<CTokens> directives;  ///< Each without its #.
  CTokens code;
};

TokenizedC tokenize_c(std::string_view text);

/// The index of the bracket that closes the one at `open`, or the number of tokens if none does.
size_t closing_bracket(const CTokens& tokens, size_t open);

/// The tokens from `first` up to `end` as text, with single spaces where there were any.
std::string spelling_of(const CTokens& tokens, size_t first, size_t end);

}  // namespace clrun
