#include "capture/layer/description.hpp"

#include <algorithm>

namespace clrun::layer {
namespace {

using Kind = spool::Argument::Kind;

class ArgumentReader {
 public:
  explicit ArgumentReader(Description& description) : launch_(description.launch), memories_(description.memories) {}

  spool::Argument read(const GivenArgument& given) {
    void* const handle = given.as_handle();
    spool::Argument argument;
    if (given.kind == GivenArgument::Kind::unset) {
      give_up("not set, or set through an extension");
    } else if (given.kind == GivenArgument::Kind::size) {
      argument.kind = Kind::local;
    } else if (given.kind == GivenArgument::Kind::svm_pointer && handle != nullptr) {
      const std::optional<LiveMemory> svm = svm_around(handle);
      if (!svm) give_up("a pointer to memory of unknown size");
      if (svm) argument = taking(*svm, number_of(handle) - svm->record.start);
    } else if (const std::optional<LiveMemory> memory = memory_object(handle)) {
      argument = taking(*memory, 0);
    } else {
      argument = sampler_argument(handle).value_or(argument);
    }
    argument.bytes = given.bytes;
    argument.size = given.size;
    return argument;
  }

 private:
  void give_up(const std::string& what) {
    if (launch_.obstacle.empty())
      launch_.obstacle = "argument " + std::to_string(launch_.arguments.size() + 1) + " is " + what;
  }

  spool::Argument taking(const LiveMemory& memory, uint64_t offset) {
    if (!memory.obstacle.empty()) give_up(memory.obstacle);
    spool::Argument argument;
    argument.kind = Kind::memory;
    argument.offset = offset;
    argument.memory =
        static_cast<size_t>(std::ranges::find(memories_, memory.handle, &LiveMemory::handle) - memories_.begin());
    if (argument.memory == memories_.size()) memories_.push_back(memory);
    return argument;
  }

  spool::Launch& launch_;
  std::vector<LiveMemory>& memories_;
};

}  // namespace

Description describe(const LaunchCall& call, const KernelFacts& kernel, const QueueFacts& queue) {
  Description description;
  spool::Launch& launch = description.launch;
  launch.kernel = kernel.name;
  launch.device = text_from(driver.clGetDeviceInfo, queue.device, cl_device_info{CL_DEVICE_NAME});
  launch.driver = text_from(driver.clGetDeviceInfo, queue.device, cl_device_info{CL_DRIVER_VERSION});
  launch.global.assign(call.global.begin(), call.global.end());
  launch.local.assign(call.local.begin(), call.local.end());
  launch.offset.assign(call.offset.begin(), call.offset.end());

  auto* const program = value_from<cl_program>(driver.clGetKernelInfo, call.kernel, cl_kernel_info{CL_KERNEL_PROGRAM});
  launch.program = kernel.program->spooled(program, queue.device);
  launch.has_variables = value_from<size_t>(driver.clGetProgramBuildInfo, program, queue.device,
                                            cl_program_build_info{CL_PROGRAM_BUILD_GLOBAL_VARIABLE_TOTAL_SIZE}) > 0;

  if (!kernel.ways_to_other_memory.empty()) launch.obstacle = "it may follow pointers into memory that is no argument";
  ArgumentReader reader(description);
  for (const GivenArgument& given : kernel.arguments) launch.arguments.push_back(reader.read(given));
  if (!launch.obstacle.empty()) description.memories.clear();
  for (const LiveMemory& memory : description.memories) launch.memories.push_back(memory.record);
  return description;
}

}  // namespace clrun::layer
