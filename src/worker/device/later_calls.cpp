#include "worker/device/later_calls.hpp"

#include "core/platform/library.hpp"

namespace clrun {
namespace {

constexpr cl_device_info svm_capabilities = 0x1053;
constexpr cl_device_info il_version = 0x105B;
constexpr cl_device_info non_uniform_groups = 0x1065;
constexpr cl_device_info opencl_c_features = 0x106F;

template <class Function>
Function* later_call(const char* name) {
  void* function = opencl_function(name);
  if (function == nullptr) raise(Status::error, "the OpenCL loader is too old to have {}", name);
  return reinterpret_cast<Function*>(function);
}

/// The bytes of the answer; none if the device does not know the question.
std::string ask(const cl::Device& device, cl_device_info question) {
  size_t size = 0;
  if (clGetDeviceInfo(device(), question, 0, nullptr, &size) != CL_SUCCESS) return "";
  std::string answer(size, '\0');
  clGetDeviceInfo(device(), question, size, answer.data(), nullptr);
  return answer;
}

bool has_lowest_bit(const std::string& answer) { return !answer.empty() && (answer[0] & 1) != 0; }

/// Before OpenCL 3.0 these had no names.
Strings implied_features(const DeviceInfo& info, bool is_version_2) {
  Strings features;
  for (const auto& [holds, feature] : {std::pair{info.has_long(), "int64"},
                                       {info.images, "images"},
                                       {info.has("cl_khr_fp64"), "fp64"},
                                       {info.has("cl_khr_subgroups"), "subgroups"},
                                       {info.has("cl_khr_3d_image_writes"), "3d_image_writes"},
                                       {info.images && is_version_2, "read_write_images"}}) {
    if (holds) features.emplace_back(feature);
  }
  if (is_version_2) {
    append(features, {"atomic_order_acq_rel", "atomic_order_seq_cst", "atomic_scope_device", "atomic_scope_all_devices",
                      "device_enqueue", "generic_address_space", "pipes", "program_scope_global_variables",
                      "work_group_collective_functions"});
  }
  for (std::string& feature : features) feature.insert(0, "__opencl_c_");
  return features;
}

}  // namespace

void describe_later_abilities(const cl::Device& device, DeviceInfo& info) {
  const bool is_version_1 = info.version.starts_with("OpenCL 1.");
  const bool is_version_2 = info.version.starts_with("OpenCL 2.");
  if (is_version_1 || is_version_2) info.features = implied_features(info, is_version_2);
  if (is_version_1) return;
  info.svm = has_lowest_bit(ask(device, svm_capabilities));
  info.uneven_groups = is_version_2 || has_lowest_bit(ask(device, non_uniform_groups));
  const std::string languages = ask(device, il_version);
  for (const std::string& language : words_of(languages.substr(0, languages.find('\0')))) {
    if (language.starts_with("SPIR-V_")) info.spirv_versions.push_back(language.substr(7));
  }
  // Each is a version of 4 bytes and a name of 64.
  const std::string features = is_version_2 ? "" : ask(device, opencl_c_features);
  for (size_t at = 4; at < features.size(); at += 68) info.features.emplace_back(&features[at]);
}

cl::Program program_from_spirv(const cl::Context& context, std::string_view module,
                               const std::map<uint32_t, std::string>& constants) {
  cl_int status = CL_SUCCESS;
  cl::Program program(later_call<cl_program(cl_context, const void*, size_t, cl_int*)>("clCreateProgramWithIL")(
      context(), module.data(), module.size(), &status));
  if (status != CL_SUCCESS)
    raise(Status::build_error, "the driver does not accept the SPIR-V module (code {})", status);
  for (const auto& [id, bytes] : constants) {
    status = later_call<cl_int(cl_program, cl_uint, size_t, const void*)>("clSetProgramSpecializationConstant")(
        program(), id, bytes.size(), bytes.data());
    if (status != CL_SUCCESS) throw cl::Error(status, "clSetProgramSpecializationConstant");
  }
  return program;
}

std::shared_ptr<std::byte> allocate_svm(const cl::Context& context, size_t bytes) {
  auto* release = later_call<void(cl_context, void*)>("clSVMFree");
  void* pointer =
      later_call<void*(cl_context, cl_bitfield, size_t, cl_uint)>("clSVMAlloc")(context(), CL_MEM_READ_WRITE, bytes, 0);
  if (pointer == nullptr) throw cl::Error(CL_MEM_OBJECT_ALLOCATION_FAILURE, "clSVMAlloc");
  return {static_cast<std::byte*>(pointer), [context, release](std::byte* own) { release(context(), own); }};
}

void set_svm_argument(const cl::Kernel& kernel, size_t index, const std::byte* pointer) {
  static auto* const set = later_call<cl_int(cl_kernel, cl_uint, const void*)>("clSetKernelArgSVMPointer");
  if (const cl_int status = set(kernel(), static_cast<cl_uint>(index), pointer); status != CL_SUCCESS)
    throw cl::Error(status, "clSetKernelArgSVMPointer");
}

}  // namespace clrun
