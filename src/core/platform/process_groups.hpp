#pragma once

#include <uv.h>

// How each system ends a child together with its own children, for this folder alone.
namespace clrun {

/// Returns the flags for uv_spawn().
unsigned prepare_for_child(bool has_own_group);
void kill_child(uv_process_t& child, bool has_own_group, bool has_ended);
void await_group_of(const uv_process_t& child);

}  // namespace clrun
