#include "capture/layer/kernels.hpp"

#include <sstream>

#include "capture/layer/listener.hpp"
#include "capture/layer/tracked.hpp"
#include "core/platform/wildcards.hpp"

namespace clrun::layer {
namespace {

auto& kernels() { return tracked<cl_kernel, KernelFacts>(); }

bool is_wanted(const std::string& name) {
  std::istringstream patterns(ledger().patterns.data());
  for (std::string pattern; std::getline(patterns, pattern);) {
    if (matches_wildcards(pattern, name)) return true;
  }
  return ledger().patterns[0] == '\0';
}

cl_kernel note_kernel(cl_kernel kernel, cl_program program) {
  if (kernel == nullptr) return nullptr;
  const std::string name = text_from(driver.clGetKernelInfo, kernel, cl_kernel_info{CL_KERNEL_FUNCTION_NAME});
  const auto count = value_from<cl_uint>(driver.clGetKernelInfo, kernel, cl_kernel_info{CL_KERNEL_NUM_ARGS});
  return kernels().add(kernel, {name, facts_of(program), std::vector<GivenArgument>(count), is_wanted(name)});
}

cl_kernel create_kernel(cl_program program, const char* name, cl_int* status) {
  return note_kernel(driver.clCreateKernel(program, name, status), program);
}

cl_int create_all_kernels(cl_program program, cl_uint room, cl_kernel* made, cl_uint* count) {
  cl_uint own_count = 0;
  if (count == nullptr) count = &own_count;
  const cl_int status = driver.clCreateKernelsInProgram(program, room, made, count);
  for (cl_uint i = 0; status == CL_SUCCESS && made != nullptr && i < *count; ++i) note_kernel(made[i], program);
  return status;
}

cl_kernel clone_kernel(cl_kernel original, cl_int* status) {
  cl_kernel clone = driver.clCloneKernel(original, status);
  const std::shared_ptr<KernelFacts> facts = facts_of(original);
  return facts ? kernels().add(clone, *facts) : clone;
}

void note_argument(cl_kernel kernel, cl_uint index, GivenArgument::Kind kind, const void* value, size_t size) {
  const std::shared_ptr<KernelFacts> facts = facts_of(kernel);
  if (!facts || index >= facts->arguments.size()) return;
  GivenArgument& argument = facts->arguments[index];
  argument.kind = kind;
  argument.size = size;
  argument.bytes.assign(static_cast<const char*>(value), value != nullptr ? size : 0);
}

cl_int set_argument(cl_kernel kernel, cl_uint index, size_t size, const void* value) {
  const cl_int status = driver.clSetKernelArg(kernel, index, size, value);
  if (status == CL_SUCCESS)
    note_argument(kernel, index, value != nullptr ? GivenArgument::Kind::bytes : GivenArgument::Kind::size, value,
                  size);
  return status;
}

cl_int set_svm_argument(cl_kernel kernel, cl_uint index, const void* pointer) {
  const cl_int status = driver.clSetKernelArgSVMPointer(kernel, index, pointer);
  if (status == CL_SUCCESS) note_argument(kernel, index, GivenArgument::Kind::svm_pointer, &pointer, sizeof pointer);
  return status;
}

cl_int set_exec_info(cl_kernel kernel, cl_kernel_exec_info what, size_t size, const void* value) {
  const cl_int status = driver.clSetKernelExecInfo(kernel, what, size, value);
  const std::shared_ptr<KernelFacts> facts = facts_of(kernel);
  // Each is a flag or a list of pointers. Intel's are for unified shared memory: of the host, the device, both, or
  // listed.
  constexpr cl_kernel_exec_info first_of_intel = 0x4200;
  constexpr cl_kernel_exec_info last_of_intel = 0x4203;
  const bool is_about_pointers = what == CL_KERNEL_EXEC_INFO_SVM_PTRS ||
                                 what == CL_KERNEL_EXEC_INFO_SVM_FINE_GRAIN_SYSTEM ||
                                 (what >= first_of_intel && what <= last_of_intel);
  if (status != CL_SUCCESS || !facts || !is_about_pointers) return status;
  facts->ways_to_other_memory.erase(what);
  if (std::string_view(static_cast<const char*>(value), size).find_first_not_of('\0') != std::string_view::npos)
    facts->ways_to_other_memory.insert(what);
  return status;
}

}  // namespace

std::shared_ptr<KernelFacts> facts_of(cl_kernel kernel) { return kernels().find(kernel); }

void watch_kernels(cl_icd_dispatch& calls) {
  calls.clCreateKernel = create_kernel;
  calls.clCreateKernelsInProgram = create_all_kernels;
  calls.clCloneKernel = clone_kernel;
  calls.clSetKernelArg = set_argument;
  calls.clSetKernelArgSVMPointer = set_svm_argument;
  calls.clSetKernelExecInfo = set_exec_info;
  count_references<cl_kernel, KernelFacts, &cl_icd_dispatch::clRetainKernel, &cl_icd_dispatch::clReleaseKernel>(calls);
}

}  // namespace clrun::layer
