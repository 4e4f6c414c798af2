#pragma once

#include "capture/capture_store.hpp"
#include "capture/own_files.hpp"
#include "core/protocol/json_value.hpp"

// The members of a job that give its program. Each function stores the files that those name.
namespace clrun {

/// The program as it is now, in files that are not meant to be edited.
JsonValue store_as_captured(const KeptProgram& program, const spool::Launch& launch, CaptureStore& store);

/// The program that a job runs. `own` has an item for each of its sources, and their paths are to start at `home`.
JsonValue store_to_run(const KeptProgram& program, const std::vector<OwnSource>& own, const spool::Launch& launch,
                       const std::string& home, CaptureStore& store);

/// What a job's "captured" must say, where it runs the program that `job` has the members of.
JsonValue differences(const JsonValue& then, const JsonValue& job);

/// A job with the program that its "captured" gives.
JsonValue as_captured(JsonValue job);

/// A kernel's name as part of a file's.
std::string file_name_for(std::string kernel);

}  // namespace clrun
