#pragma once

#include "capture/capture_store.hpp"
#include "capture/recorded_buffers.hpp"
#include "core/protocol/json_value.hpp"

namespace clrun {

/// What a job says of a launch, beyond its program.
struct LaunchKeys {
  JsonValue members;
  JsonValue results;  ///< The members of "files" in its reference.
  bool changes_any = false;
};

/// Stores the data of a launch. Refuses, with the reason, what no job can hold.
LaunchKeys store_launch(const spool::LaunchFile& file, bool has_finished, const std::vector<TypedParameter>& parameters,
                        CaptureStore& store);

}  // namespace clrun
