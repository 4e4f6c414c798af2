#pragma once

#include "capture/capture_folder.hpp"
#include "capture/kept_program.hpp"
#include "core/protocol/json_value.hpp"

namespace clrun {

/// Stores the files of a launch's program, and returns the members of a job that name them.
JsonValue store_program(const KeptProgram& program, const spool::Launch& launch, CaptureFolder& folder);

/// A kernel's name as part of a file's.
std::string file_name_for(std::string kernel);

}  // namespace clrun
