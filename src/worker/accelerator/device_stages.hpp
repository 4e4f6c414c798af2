#pragma once

#include "expr/emit/stages.hpp"
#include "worker/device/program.hpp"

namespace clrun {

/// Accelerator::run, with the built form of `stages`. It works on copies of its inputs that no kernel of the job's has
/// seen.
bool run_on_device(Graph& graph, Device& device, Program& built, const StagesProgram& stages,
                   const std::vector<TablePtr>& tables);

}  // namespace clrun
