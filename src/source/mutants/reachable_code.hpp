#pragma once

#include <list>

#include "source/clang/parsed_source.hpp"
#include "source/mutants/code.hpp"

namespace clrun {

struct ReachableCode {
  std::vector<Code> functions;
  std::vector<Code> tables;  ///< The initialisers of arrays that outlast a call.
  Strings macros;            ///< Those that compute something there.
};

/// The kernels with these names, and all that they use. `units` are those that are linked into one program.
ReachableCode reachable_code(const std::list<ParsedSource>& units, const Strings& kernels);

}  // namespace clrun
