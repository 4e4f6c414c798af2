#pragma once

#include "report/report.hpp"

// What --mutate has found, in words and as HTML.
namespace clrun {

/// "score 87.5%: 14 of 16 mutants caught; 1 exempt"
std::string score_text(const Mutation& mutation);

/// "mutant 3 survives: a guard removed", the lines before and after, and what else is known.
std::string mutant_text(const Mutant& mutant);

/// The mutants that have survived, and then those that only a race would show, each under its place. With `all`, the
/// others come first.
std::string mutants_text(const Mutation& mutation, bool all = false);

/// Each file with its survivors marked.
std::string mutants_html(const Mutation& mutation);

}  // namespace clrun
