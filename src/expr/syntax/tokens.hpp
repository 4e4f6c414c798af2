#pragma once

#include <string_view>
#include <vector>

#include "expr/syntax/syntax.hpp"

namespace clrun {

struct Token {
  enum class Kind { number, name, symbol, end };
  Kind kind;
  std::string_view text;
  size_t offset;
  Number number;
};

/// Splits an expression into names, C's literals and symbols. The last token is the end.
std::vector<Token> tokens_of(const std::shared_ptr<const Origin>& origin);

}  // namespace clrun
