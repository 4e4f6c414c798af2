#pragma once

#include <optional>

#include "check/tolerance/math_rules.hpp"
#include "expr/lower/scope.hpp"
#include "expr/syntax/check_syntax.hpp"

namespace clrun {

/// What a check says of one element, and from what.
struct ReferenceReads {
  struct Read {
    std::string buffer;
    size_t index;
    size_t leaf;
    Number value;
  };

  std::vector<Number> wanted;
  std::vector<Read> reads;        ///< Each once, but for those in a branch that is not taken.
  bool is_whole = true;           ///< If not, there are more.
  bool follows_launches = false;  ///< The check is among the steps, so it reads what the latest launch was given.
  bool is_external = false;       ///< It takes the result of a reference that is no expression.
};

/// Nothing if the check assigns none of those `leaves` of that element.
std::optional<ReferenceReads> reference_reads(const Check& check, const Scope& scope, const MathRules& math,
                                              const std::string& buffer, size_t index,
                                              const std::vector<size_t>& leaves);

}  // namespace clrun
