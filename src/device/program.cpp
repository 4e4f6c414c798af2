#include "device/program.hpp"

#include <algorithm>
#include <thread>

#include "base/cache.hpp"
#include "base/clock.hpp"
#include "device/opencl.hpp"
#include "protocol/encoding.hpp"

namespace clrun {

struct Program::Handle {
  cl::Program program;
};

namespace {

std::string space_name(cl_kernel_arg_address_qualifier space) {
  switch (space) {
    case CL_KERNEL_ARG_ADDRESS_GLOBAL: return "global";
    case CL_KERNEL_ARG_ADDRESS_CONSTANT: return "constant";
    case CL_KERNEL_ARG_ADDRESS_LOCAL: return "local";
    default: return "private";
  }
}

Signature signature_of(const cl::Kernel& kernel) {
  Signature signature{std::string(as_written(kernel.getInfo<CL_KERNEL_FUNCTION_NAME>())), {}};
  for (cl_uint i = 0; i < kernel.getInfo<CL_KERNEL_NUM_ARGS>(); ++i) {
    Parameter parameter{std::string(as_written(kernel.getArgInfo<CL_KERNEL_ARG_NAME>(i))),
                        kernel.getArgInfo<CL_KERNEL_ARG_TYPE_NAME>(i),
                        space_name(kernel.getArgInfo<CL_KERNEL_ARG_ADDRESS_QUALIFIER>(i)),
                        false,
                        "",
                        0};
    // Only an image has an access qualifier, whatever a typedef calls it.
    const cl_kernel_arg_access_qualifier access = kernel.getArgInfo<CL_KERNEL_ARG_ACCESS_QUALIFIER>(i);
    parameter.read_only = access != CL_KERNEL_ARG_ACCESS_NONE && !parameter.is_pointer()
                              ? access == CL_KERNEL_ARG_ACCESS_READ_ONLY
                              : parameter.space == "constant" || (kernel.getArgInfo<CL_KERNEL_ARG_TYPE_QUALIFIER>(i) &
                                                                  CL_KERNEL_ARG_TYPE_CONST) != 0;
    signature.parameters.push_back(parameter);
  }
  return signature;
}

cl::NDRange range_of(const Shape& extents) {
  switch (extents.size()) {
    case 0: return cl::NullRange;
    case 1: return {extents[0]};
    case 2: return {extents[0], extents[1]};
    default: return {extents[0], extents[1], extents[2]};
  }
}

std::string with_argument_info(const std::string& options) { return "-cl-kernel-arg-info " + options; }

std::string cache_key(const Device& device, const std::string& text, const std::string& options) {
  return join({device.identity(), with_argument_info(options), text}, "\n");
}

}  // namespace

bool Program::is_cached(const Device& device, const std::string& text, const std::string& options) {
  return cache::has("programs", cache_key(device, text, options));
}

Program::Program(Device& device, const ProgramInput& input)
    : device_(device), options_(with_argument_info(input.options)), handle_(std::make_unique<Handle>()) {
  const std::string key = cache_key(device, input.text, input.options);
  const std::optional<std::string> log = input.cache && input.keeps_log ? cache::read("programs", key + "\nlog") : "";
  log_ = log.value_or("");
  if (const auto entry = input.cache && log ? cache::read("programs", key) : std::nullopt; entry && load(*entry))
    return;
  // NVIDIA tells registers only in the log, and only if its own cache does not answer.
  const bool asks_for_more = input.keeps_log && device.info().has("cl_nv_compiler_options");
  build(input.text,
        asks_for_more ? fmt::format("{} -cl-nv-verbose -DCLRUN_BUILD={:.0f}", options_, 1e9 * now()) : options_);
  if (input.keeps_log) log_ = trim(handle_->program.getBuildInfo<CL_PROGRAM_BUILD_LOG>(device.handles().device));
  if (!input.cache || kernels_.empty() || !input.is_current()) return;
  cache::write("programs", key, cache_entry());
  if (input.keeps_log) cache::write("programs", key + "\nlog", log_);
}

Program::~Program() = default;

void Program::build(const std::string& text, const std::string& options) {
  const Device::Handles& cl = device_.handles();
  cl::Program& program = handle_->program = cl::Program(cl.context, text);
  try {
    program.build({cl.device}, options.c_str());
  } catch (const cl::Error& error) {
    const std::string log(trim(program.getBuildInfo<CL_PROGRAM_BUILD_LOG>(cl.device)));
    const bool log_says_all = error.err() == CL_BUILD_PROGRAM_FAILURE && !log.empty();
    raise(Status::build_error, "{}", log_says_all ? log : trim(log + "\n" + as_error(std::current_exception()).what()));
  }
  const std::string names = program.getInfo<CL_PROGRAM_KERNEL_NAMES>();
  for (const std::string_view name : split(names, ';')) {
    if (!name.empty()) kernels_.push_back(signature_of(cl::Kernel(program, std::string(name).c_str())));
  }
}

// Some drivers describe no parameters for a program made from a binary, so an entry holds the signatures before it.
std::string Program::cache_entry() const {
  const std::string signatures = pack(kernels_);
  return fmt::format("{}\n{}", signatures.size(), signatures) + binary();
}

std::string Program::binary() const {
  const std::vector<unsigned char> bytes = handle_->program.getInfo<CL_PROGRAM_BINARIES>().at(0);
  return {bytes.begin(), bytes.end()};
}

bool Program::load(std::string_view entry) {
  const size_t start = entry.find('\n') + 1;
  const size_t size = std::stoul(std::string(entry.substr(0, start)));
  const std::string_view binary = entry.substr(start + size);
  const Device::Handles& cl = device_.handles();
  try {
    handle_->program = cl::Program(cl.context, {cl.device}, cl::Program::Binaries{{binary.begin(), binary.end()}});
    handle_->program.build({cl.device}, options_.c_str());
  } catch (const cl::Error&) {
    return false;
  }
  kernels_ = unpack<std::vector<Signature>>(entry.substr(start, size));
  return true;
}

Kernel Program::kernel(const std::string& name) {
  const std::string names = handle_->program.getInfo<CL_PROGRAM_KERNEL_NAMES>();
  std::string drivers_name = name;
  for (const std::string_view listed : split(names, ';')) {
    if (as_written(listed) == name) drivers_name = listed;
  }
  return Kernel(std::make_shared<Kernel::Handle>(
      Kernel::Handle{device_.handles(), cl::Kernel(handle_->program, drivers_name.c_str()), {}}));
}

void Kernel::set_memory(size_t index, const Memory* memory) {
  handle_->kernel.setArg(static_cast<cl_uint>(index), memory == nullptr ? cl::Memory() : memory->handle().argument);
}

void Kernel::set_value(size_t index, std::span<const std::byte> bytes) {
  handle_->kernel.setArg(static_cast<cl_uint>(index), bytes.size(), bytes.data());
}

void Kernel::set_local(size_t index, size_t bytes) {
  handle_->kernel.setArg(static_cast<cl_uint>(index), cl::Local(bytes));
}

void Kernel::set_sampler(size_t index, const Sampler& sampler) {
  handle_->kernel.setArg(static_cast<cl_uint>(index),
                         handle_->samplers.emplace_back(handle_->cl.context, sampler.normalized, sampler.address.code,
                                                        sampler.filter.code));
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

Resources Kernel::resources() const {
  constexpr cl_kernel_work_group_info spilled_on_intel = 0x4109;
  const cl::Device& device = handle_->cl.device;
  cl_ulong spilled = 0;
  // Other drivers refuse the question.
  clGetKernelWorkGroupInfo(handle_->kernel(), device(), spilled_on_intel, sizeof spilled, &spilled, nullptr);
  Resources told{handle_->kernel.getWorkGroupInfo<CL_KERNEL_PRIVATE_MEM_SIZE>(device), local_bytes(), 0, spilled};
  // PoCL gives 1 KiB of private memory for any kernel, and NVIDIA one byte of local memory for none.
  const std::string platform = cl::Platform(device.getInfo<CL_DEVICE_PLATFORM>()).getInfo<CL_PLATFORM_NAME>();
  if (told.private_bytes == 1024 && platform == "Portable Computing Language") told.private_bytes = 0;
  if (told.local_bytes == 1) told.local_bytes = 0;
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
    const bool may_compile = (handle_->cl.device.getInfo<CL_DEVICE_TYPE>() & CL_DEVICE_TYPE_CPU) != 0;
    while (may_compile && event.getInfo<CL_EVENT_COMMAND_EXECUTION_STATUS>() > CL_RUNNING)
      std::this_thread::sleep_for(std::chrono::microseconds(200));
    on_start();
  }
  return wait_for(event);
}

}  // namespace clrun
