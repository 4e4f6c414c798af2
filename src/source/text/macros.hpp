#pragma once

#include <map>
#include <optional>
#include <set>

#include "core/base/text.hpp"
#include "source/text/c_tokens.hpp"

namespace clrun {

/// Every definition of every macro in a program. Which of them hold at some line is for the driver to work out, so each
/// answer here covers them all:
///
///     #ifdef FAST
///     #define BODY "fast.h"
///     #else                           BODY may be "fast.h", "plain.h" or itself
///     #define BODY "plain.h"
///     #endif
class Macros {
 public:
  /// Takes the tokens of a #define, from that word on.
  void define(const CTokens& directive);
  [[nodiscard]] bool has(const std::string& name) const { return definitions_.contains(name); }

  /// All that `tokens` may expand to, and more. Nothing if there are too many ways.
  [[nodiscard]] std::optional<std::vector<CTokens>> expansions(const CTokens& tokens) const;
  /// Adds each token that may come of `token`, itself included, short of pasting.
  void add_reachable(const std::string& token, std::set<std::string>& reached) const;
  /// `words`, and the macros whose definitions hold one of them.
  [[nodiscard]] std::set<std::string> leading_to(const Strings& words) const;

 private:
  struct Definition {
    std::optional<Strings> parameters;
    CTokens body;
  };
  class Expansion;

  std::map<std::string, std::vector<Definition>> definitions_;
};

}  // namespace clrun
