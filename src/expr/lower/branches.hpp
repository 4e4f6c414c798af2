#pragma once

#include "expr/lower/arithmetic.hpp"

namespace clrun {

class Lowering;

/// One side of a choice that an expression makes: of a `?:`, or of a function such as max.
struct Branch {
  Site site;
  std::string words;  ///< What an element does there: "takes the second operand of max"
  Ref is_taken;       ///< A truth.
};

/// Notes the two sides of a choice, if the lowering gathers branches.
void note_choice(Lowering& lowering, const Site& site, const Lanes& condition, const std::string& if_true,
                 const std::string& if_false);

/// The same for a call, if its function chooses among its arguments.
void note_call(Lowering& lowering, const Syntax& call, const std::vector<Lanes>& arguments);

/// The branches from `first` on lie in a reduction, and are taken if they are for any of its terms.
void note_ranges(Lowering& lowering, size_t first, const std::vector<Reduction>& ranges);

}  // namespace clrun
