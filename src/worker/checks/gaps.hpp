#pragma once

#include "worker/launch/context.hpp"
#include "worker/launch/data_flow.hpp"

// What becomes of buffers beyond what the checks say of them.
namespace clrun {

/// Fails the case if a buffer that kernels have only had for reading has changed.
void require_undamaged(Buffers& buffers, Buffer& buffer);

/// A finding if kernels have left a result in the buffer, and nothing has read it.
std::optional<Finding> unchecked_buffer(const Context& context, Buffers& buffers, const DataFlow& flow, Buffer& buffer);

/// A finding if the checks leave out values that a kernel wrote, or under --validate any.
std::optional<Finding> partly_checked_buffer(const Context& context, Buffers& buffers, const DataFlow& flow,
                                             Buffer& buffer, const Bitmap& coverage);

}  // namespace clrun
