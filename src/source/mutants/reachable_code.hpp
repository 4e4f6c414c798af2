#pragma once

#include <list>

#include "source/mutants/code.hpp"
#include "source/tree/read_program.hpp"

namespace clrun {

struct ReachableCode {
  std::vector<Code> functions;
  std::vector<Code> tables;  ///< The initialisers of arrays that outlast a call.
};

/// The kernels with these names, and all that they use. `units` are those that are linked into one program.
ReachableCode reachable_code(const std::list<ReadProgram>& units, const Strings& kernels);

}  // namespace clrun
