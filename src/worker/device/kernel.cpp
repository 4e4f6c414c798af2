#include "worker/device/kernel.hpp"

#include <algorithm>
#include <thread>

#include "worker/device/later_calls.hpp"

namespace clrun {
namespace {

cl::NDRange range_of(const Shape& extents) {
  switch (extents.size()) {
    case 0: return cl::NullRange;
    case 1: return {extents[0]};
    case 2: return {extents[0], extents[1]};
    default: return {extents[0], extents[1], extents[2]};
  }
}

/// The pauses grow, so that asking does not take a core from the compiler.
void await_start(const cl::Event& event) {
  using namespace std::chrono_literals;
  constexpr std::chrono::microseconds longest = 10ms;
  for (auto pause = 16us; event.getInfo<CL_EVENT_COMMAND_EXECUTION_STATUS>() > CL_RUNNING;
       pause = std::min(pause + pause / 8, longest))
    std::this_thread::sleep_for(pause);
}

void give(Kernel::Handle& handle, size_t index, const auto& argument) {
  (handle.arguments[index] = [=](cl::Kernel& kernel) { kernel.setArg(static_cast<cl_uint>(index), argument); })(
      handle.kernel);
}

void give_svm(Kernel::Handle& handle, size_t index, const std::byte* address) {
  (handle.arguments[index] = [=](cl::Kernel& kernel) { set_svm_argument(kernel, index, address); })(handle.kernel);
}

}  // namespace

void Kernel::take_arguments_of(const Kernel& other) {
  for (const auto& [index, give_to] : other.handle_->arguments) give_to(handle_->kernel);
}

size_t Kernel::local_argument(size_t index) const { return handle_->local_sizes.at(index); }

void Kernel::set_memory(size_t index, const Memory* memory) {
  if (memory != nullptr && memory->handle().svm != nullptr) return give_svm(*handle_, index, memory->handle().svm);
  give(*handle_, index, memory == nullptr ? cl::Memory() : memory->handle().argument);
}

void Kernel::set_part(size_t index, const Memory& buffer, size_t first_byte, size_t bytes) {
  const Memory::Handle& memory = buffer.handle();
  if (memory.svm != nullptr) return give_svm(*handle_, index, memory.svm + first_byte);
  const size_t alignment = handle_->cl.device.getInfo<CL_DEVICE_MEM_BASE_ADDR_ALIGN>() / 8;
  if (first_byte % alignment != 0) {
    raise(Status::error,
          "a sub-buffer must start at a multiple of {} bytes on this device, not at {} (CL_DEVICE_MEM_BASE_ADDR_ALIGN)",
          alignment, first_byte);
  }
  const cl_buffer_region region{memory.offset + first_byte, bytes};
  cl::Buffer whole(memory.whole(), true);
  give(*handle_, index, whole.createSubBuffer(0, CL_BUFFER_CREATE_TYPE_REGION, &region));
}

void Kernel::set_image_in(size_t index, const Memory& buffer, const Shape& shape, const Placement& image) {
  give(*handle_, index, make_image(handle_->cl, shape, image, buffer.handle().argument));
}

void Kernel::set_value(size_t index, std::span<const std::byte> bytes) {
  (handle_->arguments[index] = [index, own = std::vector(bytes.begin(), bytes.end())](cl::Kernel& kernel) {
    kernel.setArg(static_cast<cl_uint>(index), own.size(), own.data());
  })(handle_->kernel);
}

void Kernel::set_local(size_t index, size_t bytes) {
  give(*handle_, index, cl::Local(handle_->local_sizes[index] = bytes));
}

void Kernel::set_sampler(size_t index, const Sampler& sampler) {
  give(*handle_, index,
       cl::Sampler(handle_->cl.context, sampler.normalized, sampler.address.code, sampler.filter.code));
}

size_t Kernel::largest_group() const {
  return handle_->kernel.getWorkGroupInfo<CL_KERNEL_WORK_GROUP_SIZE>(handle_->cl.device);
}

Shape Kernel::required_group() const {
  const auto extents = handle_->kernel.getWorkGroupInfo<CL_KERNEL_COMPILE_WORK_GROUP_SIZE>(handle_->cl.device);
  return extents[0] == 0 ? Shape{} : Shape(extents.begin(), extents.end());
}

size_t Kernel::local_bytes() const {
  return handle_->kernel.getWorkGroupInfo<CL_KERNEL_LOCAL_MEM_SIZE>(handle_->cl.device);
}

Resources Kernel::resources(const Quirks& quirks) const {
  constexpr cl_kernel_work_group_info spilled_on_intel = 0x4109;
  const cl::Device& device = handle_->cl.device;
  cl_ulong spilled = 0;
  // Other drivers refuse the question.
  clGetKernelWorkGroupInfo(handle_->kernel(), device(), spilled_on_intel, sizeof spilled, &spilled, nullptr);
  Resources told{handle_->kernel.getWorkGroupInfo<CL_KERNEL_PRIVATE_MEM_SIZE>(device), local_bytes(), 0, spilled};
  if (told.private_bytes == 1024 && quirks.invents_private_memory) told.private_bytes = 0;
  if (told.local_bytes == 1 && quirks.invents_local_memory) told.local_bytes = 0;
  return told;
}

double Kernel::launch(const NdRange& range, const std::function<void()>& on_start) {
  // OpenCL 1.2 calls an empty range an error, and later versions nothing to do.
  if (std::ranges::find(range.global, 0) != range.global.end()) return 0;
  cl::Event event;
  handle_->cl.queue.enqueueNDRangeKernel(handle_->kernel, range_of(range.offset), range_of(range.global),
                                         range_of(range.local), nullptr, &event);
  if (on_start) {
    handle_->cl.queue.flush();
    // CPU drivers compile for each local size at this point. GPU drivers do not, and may never say that a kernel runs.
    if ((handle_->cl.device.getInfo<CL_DEVICE_TYPE>() & CL_DEVICE_TYPE_CPU) != 0) await_start(event);
    on_start();
  }
  return wait_for(event);
}

}  // namespace clrun
