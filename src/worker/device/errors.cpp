#include <algorithm>
#include <system_error>

#include "worker/device/opencl.hpp"

namespace clrun {
namespace {

struct KnownError {
  cl_int code;
  std::string_view name;
  std::string_view cause;
};

constexpr std::string_view fault =
    "the kernel probably read or wrote outside a buffer; --sanitize checks every work-item";
constexpr std::string_view refused = "the driver refused a call that it should accept";
constexpr std::string_view bad_argument = "an argument does not suit its parameter";
constexpr std::string_view bad_image = "the device cannot make this image; try another format or a smaller shape";
constexpr std::string_view bad_group = "the local size does not suit this kernel or device; try \"local\": \"max\"";
constexpr std::string_view bad_build = "the program did not build; try --no-cache";

// clang-format off
#define ROW(code, cause) KnownError{code, #code, cause}
constexpr std::array known_errors{
  ROW(CL_DEVICE_NOT_FOUND, "the driver has no device, or cannot write to its cache folder"),
  ROW(CL_DEVICE_NOT_AVAILABLE, "another process may have the device to itself"),
  ROW(CL_COMPILER_NOT_AVAILABLE, "the driver was installed without its compiler"),
  ROW(CL_MEM_OBJECT_ALLOCATION_FAILURE, "the buffers do not fit in the device's free memory"),
  ROW(CL_OUT_OF_RESOURCES, "the kernel read or wrote outside a buffer, or its work-group needs more registers or local memory than there are"),
  ROW(CL_OUT_OF_HOST_MEMORY, "the host is out of memory"),
  ROW(CL_PROFILING_INFO_NOT_AVAILABLE, "the command did not finish"),
  ROW(CL_MEM_COPY_OVERLAP, refused),
  ROW(CL_IMAGE_FORMAT_MISMATCH, bad_image),
  ROW(CL_IMAGE_FORMAT_NOT_SUPPORTED, bad_image),
  ROW(CL_BUILD_PROGRAM_FAILURE, bad_build),
  ROW(CL_MAP_FAILURE, "there is not enough host memory to map the buffer"),
  ROW(CL_MISALIGNED_SUB_BUFFER_OFFSET, "the driver wants more alignment than it says; try --no-guards"),
  ROW(CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST, fault),
  ROW(CL_COMPILE_PROGRAM_FAILURE, bad_build),
  ROW(CL_LINKER_NOT_AVAILABLE, "the driver was installed without its linker"),
  ROW(CL_LINK_PROGRAM_FAILURE, bad_build),
  ROW(CL_DEVICE_PARTITION_FAILED, refused),
  ROW(CL_KERNEL_ARG_INFO_NOT_AVAILABLE, "the driver does not describe kernel parameters, which needs OpenCL 1.2"),
  ROW(CL_INVALID_VALUE, refused),
  ROW(CL_INVALID_DEVICE_TYPE, refused),
  ROW(CL_INVALID_PLATFORM, "the driver is not installed completely"),
  ROW(CL_INVALID_DEVICE, "the device has gone away"),
  ROW(CL_INVALID_CONTEXT, fault),
  ROW(CL_INVALID_QUEUE_PROPERTIES, "the device cannot time its commands"),
  ROW(CL_INVALID_COMMAND_QUEUE, fault),
  ROW(CL_INVALID_HOST_PTR, refused),
  ROW(CL_INVALID_MEM_OBJECT, bad_argument),
  ROW(CL_INVALID_IMAGE_FORMAT_DESCRIPTOR, bad_image),
  ROW(CL_INVALID_IMAGE_SIZE, bad_image),
  ROW(CL_INVALID_SAMPLER, bad_argument),
  ROW(CL_INVALID_BINARY, bad_build),
  ROW(CL_INVALID_BUILD_OPTIONS, "the compiler does not know one of the \"options\""),
  ROW(CL_INVALID_PROGRAM, bad_build),
  ROW(CL_INVALID_PROGRAM_EXECUTABLE, bad_build),
  ROW(CL_INVALID_KERNEL_NAME, "the program has no such kernel"),
  ROW(CL_INVALID_KERNEL_DEFINITION, bad_build),
  ROW(CL_INVALID_KERNEL, bad_build),
  ROW(CL_INVALID_ARG_INDEX, bad_argument),
  ROW(CL_INVALID_ARG_VALUE, bad_argument),
  ROW(CL_INVALID_ARG_SIZE, bad_argument),
  ROW(CL_INVALID_KERNEL_ARGS, bad_argument),
  ROW(CL_INVALID_WORK_DIMENSION, "the device has fewer dimensions than \"global\""),
  ROW(CL_INVALID_WORK_GROUP_SIZE, bad_group),
  ROW(CL_INVALID_WORK_ITEM_SIZE, bad_group),
  ROW(CL_INVALID_GLOBAL_OFFSET, "the offset and the global size together are too large for the device"),
  ROW(CL_INVALID_EVENT_WAIT_LIST, refused),
  ROW(CL_INVALID_EVENT, refused),
  ROW(CL_INVALID_OPERATION, "the device does not support this"),
  ROW(CL_INVALID_GL_OBJECT, "the window's texture cannot be shared"),
  ROW(CL_INVALID_BUFFER_SIZE, "a buffer is larger than the device allows"),
  ROW(CL_INVALID_MIP_LEVEL, refused),
  ROW(CL_INVALID_GLOBAL_WORK_SIZE, "the global size is too large for the device"),
  ROW(CL_INVALID_PROPERTY, refused),
  ROW(CL_INVALID_IMAGE_DESCRIPTOR, bad_image),
  ROW(CL_INVALID_COMPILER_OPTIONS, "the compiler does not know one of the \"options\""),
  ROW(CL_INVALID_LINKER_OPTIONS, "the linker does not know one of the \"options\""),
  ROW(CL_INVALID_DEVICE_PARTITION_COUNT, refused),
  KnownError{-1000, "CL_INVALID_GL_SHAREGROUP_REFERENCE_KHR", "the window is not on this device"},
  KnownError{-1001, "CL_PLATFORM_NOT_FOUND_KHR", "no driver is installed"},
  KnownError{-9999, "NVIDIA's illegal access", fault},
};
#undef ROW
// clang-format on

}  // namespace

Error as_error(const std::exception_ptr& exception) {
  try {
    std::rethrow_exception(exception);
  } catch (const Error& error) {
    return error;
  } catch (const cl::Error& error) {
    const auto* known = std::ranges::find(known_errors, error.err(), &KnownError::code);
    if (known == known_errors.end())
      return {Status::error, fmt::format("{} failed with the driver's own code {}", error.what(), error.err())};
    return {Status::error,
            fmt::format("{} failed with {} ({}): {}", error.what(), known->name, known->code, known->cause)};
  } catch (const std::bad_alloc&) {
    return {Status::error, "out of host memory"};
  } catch (const std::system_error& error) {
    return {Status::error, error.what()};
  } catch (const std::exception& error) {
    return {Status::error, fmt::format("internal error: {}", error.what())};
  }
}

}  // namespace clrun
