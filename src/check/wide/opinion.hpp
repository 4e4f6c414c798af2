#pragma once

#include "check/wide/accuracy.hpp"
#include "check/wide/formula.hpp"

// What the copy in double says about a check, and when it is asked. docs/how-tolerances-work.md has the rules.
namespace clrun::wide {

/// Whether the check is of a kind that rounding bears on, and has no tolerance of its own.
bool may_be_asked(const PreparedCheck& subject, const Findings& findings);

/// Whether a fault could hide in the errors of a check that has passed, or rounding could be why it has failed.
bool could_change_verdict(Inquiry& inquiry);

struct Opinion {
  enum class Kind : uint8_t { none, same_formula, another_formula, inaccurate };

  Kind kind = Kind::none;
  std::string words;  ///< With none, why there is none, if that is worth saying.
  Formula formula = {};
  KernelAccuracy accuracy = {};
};

/// Only if it `explains` does it look for where digits are lost.
Opinion opinion_of(Inquiry& inquiry, bool explains);

}  // namespace clrun::wide
