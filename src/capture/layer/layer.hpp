#pragma once

#define CL_TARGET_OPENCL_VERSION 300
#include <CL/cl_layer.h>

/// The OpenCL layer of --capture. It lives in another program, so nothing of it is ever destroyed, no lock of its own
/// is held while a driver waits, and what goes wrong in it ends the capture and nothing else.
namespace clrun::layer {

/// The calls that the loader is to make, given those that come next. Unless clrun listens, they are the same.
const cl_icd_dispatch& start(const cl_icd_dispatch& next, size_t entries);

}  // namespace clrun::layer
