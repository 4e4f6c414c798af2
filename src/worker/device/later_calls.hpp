#pragma once

#include "worker/device/opencl.hpp"

// What came after OpenCL 1.2, which the bindings are held to. Make these calls only where DeviceInfo allows them.
namespace clrun {

/// Fills in what only a later device can be asked, and for an earlier one what follows from its version.
void describe_later_abilities(const cl::Device& device, DeviceInfo& info);

cl::Program program_from_spirv(const cl::Context& context, std::string_view module,
                               const std::map<uint32_t, std::string>& constants);

/// Coarse-grained shared virtual memory.
std::shared_ptr<std::byte> allocate_svm(const cl::Context& context, size_t bytes);
void set_svm_argument(const cl::Kernel& kernel, size_t index, const std::byte* pointer);

}  // namespace clrun
