#include "capture/layer/clearing.hpp"

#include "capture/layer/listener.hpp"

namespace clrun::layer {
namespace {

bool is_worth_clearing(size_t bytes) { return bytes <= ledger().most_bytes && !ledger().has_ended(); }

/// 0 for one that cannot be given data.
size_t pixels_of(const cl_image_desc* image) {
  if (image == nullptr || image->mem_object != nullptr || image->num_mip_levels > 1 || image->image_row_pitch != 0 ||
      image->image_slice_pitch != 0)
    return 0;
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

Start::Start(cl_mem_flags given_flags, void* given_data, size_t count, size_t size)
    : flags(given_flags), data(given_data) {
  if (count == 0 || data != nullptr || (flags & (CL_MEM_USE_HOST_PTR | CL_MEM_COPY_HOST_PTR)) != 0) return;
  // These pages are only read, so they take no room.
  zeros_.reset(is_worth_clearing(count) ? std::calloc(count, size) : nullptr);
  is_stale_ = !zeros_;
  if (is_stale_) return;
  flags |= CL_MEM_COPY_HOST_PTR;
  data = zeros_.get();
}

Start::Start(cl_mem_flags given_flags, void* given_data, const cl_image_desc* image)
    : Start(given_flags, given_data, pixels_of(image), sizeof(cl_float4)) {}

bool clear_svm(cl_context context, void* start, size_t bytes) {
  const auto devices = list_from<cl_device_id>(driver.clGetContextInfo, context, cl_context_info{CL_CONTEXT_DEVICES});
  // In a queue of the program's, this could wait for the program.
  cl_command_queue queue =
      is_worth_clearing(bytes) ? driver.clCreateCommandQueue(context, devices.at(0), 0, nullptr) : nullptr;
  if (queue == nullptr) return false;
  constexpr uint8_t zero = 0;
  const bool is_cleared =
      driver.clEnqueueSVMMemFill(queue, start, &zero, 1, bytes, 0, nullptr, nullptr) == CL_SUCCESS &&
      driver.clFinish(queue) == CL_SUCCESS;
  driver.clReleaseCommandQueue(queue);
  return is_cleared;
}

}  // namespace clrun::layer
