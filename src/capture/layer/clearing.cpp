#include "capture/layer/clearing.hpp"

#include <cstring>

#include "capture/layer/listener.hpp"

namespace clrun::layer {
namespace {

bool is_worth_clearing(size_t bytes) { return bytes > 0 && bytes <= ledger().most_bytes && !ledger().has_ended(); }

size_t most_channels(cl_channel_order order) {
  switch (order) {
    case CL_R:
    case CL_A:
    case CL_INTENSITY:
    case CL_LUMINANCE:
    case CL_DEPTH: return 1;
    case CL_RG:
    case CL_RA: return 2;
    default: return 4;
  }
}

size_t most_bytes_of_channel(cl_channel_type type) {
  switch (type) {
    case CL_SNORM_INT8:
    case CL_UNORM_INT8:
    case CL_SIGNED_INT8:
    case CL_UNSIGNED_INT8: return 1;
    case CL_SNORM_INT16:
    case CL_UNORM_INT16:
    case CL_SIGNED_INT16:
    case CL_UNSIGNED_INT16:
    case CL_HALF_FLOAT: return 2;
    default: return 4;
  }
}

size_t pixels_of(const cl_image_desc* image) {
  const size_t row = image->image_width;
  switch (image->image_type) {
    case CL_MEM_OBJECT_IMAGE1D_ARRAY: return row * image->image_array_size;
    case CL_MEM_OBJECT_IMAGE2D: return row * image->image_height;
    case CL_MEM_OBJECT_IMAGE2D_ARRAY: return row * image->image_height * image->image_array_size;
    case CL_MEM_OBJECT_IMAGE3D: return row * image->image_height * image->image_depth;
    default: return row;
  }
}

}  // namespace

Start::Start(cl_mem_flags given_flags, void* given_data, size_t bytes) : flags(given_flags), data(given_data) {
  if (data != nullptr || (flags & (CL_MEM_USE_HOST_PTR | CL_MEM_COPY_HOST_PTR)) != 0) return;

  zeros_.reset(is_worth_clearing(bytes) ? std::calloc(bytes, 1) : nullptr);
  is_stale_ = !zeros_;
  if (is_stale_) return;
  flags |= CL_MEM_COPY_HOST_PTR;
  data = zeros_.get();
}

size_t most_bytes_of(const cl_image_format* format, const cl_image_desc* shape) {
  if (format == nullptr || shape == nullptr || shape->mem_object != nullptr || shape->num_mip_levels > 1 ||
      shape->image_row_pitch != 0 || shape->image_slice_pitch != 0)
    return 0;
  return pixels_of(shape) * most_channels(format->image_channel_order) *
         most_bytes_of_channel(format->image_channel_data_type);
}

bool clear_svm(cl_context context, cl_svm_mem_flags flags, void* start, size_t bytes) {
  if (!is_worth_clearing(bytes)) return false;
  if ((flags & CL_MEM_SVM_FINE_GRAIN_BUFFER) != 0) {
    std::memset(start, 0, bytes);
    return true;
  }
  const auto devices = list_from<cl_device_id>(driver.clGetContextInfo, context, cl_context_info{CL_CONTEXT_DEVICES});
  // In a queue of the program's, this could wait for the program.
  cl_command_queue queue = devices.empty() ? nullptr : driver.clCreateCommandQueue(context, devices[0], 0, nullptr);
  if (queue == nullptr) return false;
  constexpr uint8_t zero = 0;
  const bool is_cleared =
      driver.clEnqueueSVMMemFill(queue, start, &zero, 1, bytes, 0, nullptr, nullptr) == CL_SUCCESS &&
      driver.clFinish(queue) == CL_SUCCESS;
  driver.clReleaseCommandQueue(queue);
  return is_cleared;
}

}  // namespace clrun::layer
