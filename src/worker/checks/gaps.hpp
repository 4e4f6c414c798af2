#pragma once

#include "worker/checks/check_plan.hpp"
#include "worker/launch/data_flow.hpp"

// What becomes of buffers beyond what the checks say of them.
namespace clrun {

/// A finding if kernels have left a result in the buffer, and nothing has read it.
std::optional<Finding> unchecked_buffer(const CheckPlan& plan, Buffers& buffers, const DataFlow& flow, Buffer& buffer);

/// A finding if the checks leave out values that a kernel wrote, or under --validate any.
std::optional<Finding> partly_checked_buffer(const CheckPlan& plan, Buffers& buffers, const DataFlow& flow,
                                             Buffer& buffer, const Bitmap& coverage);

}  // namespace clrun
