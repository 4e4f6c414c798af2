#pragma once

#include "source/mutants/user_text.hpp"

namespace clrun {

/// A small mistake that could be made in a program.
struct SourceFault {
  /// What the program does with an expression.
  enum class Use : uint8_t { value, truth, effect };

  std::string kind;
  Stretch change;
  std::string replacement;
  /// The expression that holds the change, and that can be chosen at run time. There is none in a table.
  Stretch expression;
  Use use = Use::value;
  bool needs_own_build = false;
  bool is_race = false;  ///< Nothing else can show it.

  /// OpenCL C that tells whether the change alters the expression's value; empty if that cannot be asked.
  std::string alters;
  /// What a job lacks if the fault survives, and that is never so, or sometimes.
  std::string if_never, if_sometimes;

  /// The expression with the change made.
  [[nodiscard]] std::string changed() const {
    const std::string before = expression.part(expression.first, change.first).spelling();
    return fmt::format("{} {} {}", before, replacement, expression.part(change.end, expression.end).spelling());
  }
};

}  // namespace clrun
