#include "worker/device/program.hpp"

#include <algorithm>

#include "core/base/cache.hpp"
#include "core/base/clock.hpp"
#include "core/base/hash.hpp"
#include "core/protocol/wire.hpp"
#include "worker/device/later_calls.hpp"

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

/// Blank if the driver says nothing, as it may for SPIR-V.
Parameter parameter_of(const cl::Kernel& kernel, cl_uint index) {
  Parameter parameter;
  try {
    parameter.type = kernel.getArgInfo<CL_KERNEL_ARG_TYPE_NAME>(index);
    parameter.name = as_written(kernel.getArgInfo<CL_KERNEL_ARG_NAME>(index));
    parameter.space = space_name(kernel.getArgInfo<CL_KERNEL_ARG_ADDRESS_QUALIFIER>(index));
    // Only an image has an access qualifier, whatever a typedef calls it.
    const cl_kernel_arg_access_qualifier access = kernel.getArgInfo<CL_KERNEL_ARG_ACCESS_QUALIFIER>(index);
    parameter.read_only =
        access != CL_KERNEL_ARG_ACCESS_NONE && !parameter.is_pointer()
            ? access == CL_KERNEL_ARG_ACCESS_READ_ONLY
            : parameter.space == "constant" ||
                  (kernel.getArgInfo<CL_KERNEL_ARG_TYPE_QUALIFIER>(index) & CL_KERNEL_ARG_TYPE_CONST) != 0;
  } catch (const cl::Error& error) {
    if (error.err() != CL_KERNEL_ARG_INFO_NOT_AVAILABLE) throw;
    return {};
  }
  return parameter;
}

Signature signature_of(const cl::Kernel& kernel) {
  Signature signature;
  signature.name = as_written(kernel.getInfo<CL_KERNEL_FUNCTION_NAME>());
  for (cl_uint i = 0; i < kernel.getInfo<CL_KERNEL_NUM_ARGS>(); ++i)
    signature.parameters.push_back(parameter_of(kernel, i));
  return signature;
}

Strings kernel_names_in(const cl::Program& program) {
  std::string names = program.getInfo<CL_PROGRAM_KERNEL_NAMES>();
  std::ranges::replace(names, ';', ' ');
  return words_of(names);
}

std::string with_argument_info(const std::string& options) { return "-cl-kernel-arg-info " + options; }

cl::Program program_from_binary(const Device::Handles& cl, std::string_view binary) {
  return {cl.context, {cl.device}, cl::Program::Binaries{{binary.begin(), binary.end()}}};
}

cl::Program unbuilt_program(const Device::Handles& cl, const ProgramInput& input) {
  if (input.form == ProgramInput::Form::source) return {cl.context, input.text};
  if (input.form == ProgramInput::Form::spirv) return program_from_spirv(cl.context, input.text, input.constants);
  try {
    return program_from_binary(cl, input.text);
  } catch (const cl::Error& error) {
    raise(Status::build_error, "the driver does not accept the binary (code {})", error.err());
  }
}

/// A failure is a build error with the log of `program`.
void take_build_step(const Device::Handles& cl, const cl::Program& program, const std::function<void()>& step) {
  try {
    step();
  } catch (const cl::Error& error) {
    const std::string log(program() == nullptr ? "" : trim(program.getBuildInfo<CL_PROGRAM_BUILD_LOG>(cl.device)));
    const bool log_says_all =
        (error.err() == CL_BUILD_PROGRAM_FAILURE || error.err() == CL_COMPILE_PROGRAM_FAILURE) && !log.empty();
    raise(Status::build_error, "{}", log_says_all ? log : trim(log + "\n" + as_error(std::current_exception()).what()));
  }
}

cl::Program linked_program(const Device::Handles& cl, std::vector<ProgramInput::Unit> units, ProgramInput::Unit own,
                           std::string& log) {
  for (ProgramInput::Unit& unit : units) unit.options = with_argument_info(unit.options);
  units.insert(units.begin(), std::move(own));
  std::vector<cl::Program> parts;
  std::vector<cl_program> handles;
  for (const ProgramInput::Unit& unit : units) {
    const cl::Program& part = parts.emplace_back(cl.context, unit.text);
    take_build_step(cl, part, [&] { part.compile(unit.options.c_str()); });
    log += part.getBuildInfo<CL_PROGRAM_BUILD_LOG>(cl.device) + "\n";
    handles.push_back(part());
  }
  // The bindings' own call drops the program, and with it the log, if it fails. With any options, even empty
  // ones, PoCL forgets the names of parameters.
  cl_int status = CL_SUCCESS;
  cl::Program program(clLinkProgram(cl.context(), 1, &cl.device(), nullptr, static_cast<cl_uint>(handles.size()),
                                    handles.data(), nullptr, nullptr, &status));
  take_build_step(cl, program, [&] {
    if (status != CL_SUCCESS) throw cl::Error(status, "clLinkProgram");
  });
  return program;
}

/// NVIDIA tells registers only in the log, and only if its own cache does not answer.
bool asks_for_more(const Device& device, const ProgramInput& input) {
  return input.is_verbose && device.quirks().takes_nvidia_options;
}

std::string cache_key(const Device& device, const ProgramInput& input) {
  // The first part names the layout of an entry, so that one of another layout is never found.
  std::string key =
      join({"flat signatures, log and binary", device.identity(), with_argument_info(input.options), input.text}, "\n");
  for (const auto& [id, bytes] : input.constants) key += fmt::format("\n{}={}", id, bytes);
  return asks_for_more(device, input) ? key + "\nverbose" : key;
}

std::string binary_of(const cl::Program& program) {
  const std::vector<unsigned char> bytes = program.getInfo<CL_PROGRAM_BINARIES>().at(0);
  return {bytes.begin(), bytes.end()};
}

}  // namespace

bool Program::is_cached(const Device& device, const std::string& text, const std::string& options) {
  return cache::has("programs", cache_key(device, {.text = text, .options = options}));
}

Program::Program(Device& device, const ProgramInput& input)
    : device_(device), options_(with_argument_info(input.options)), handle_(std::make_unique<Handle>()) {
  std::string key = input.cache ? cache_key(device, input) : "";
  if (const auto entry = input.cache ? cache::read("programs", key) : std::nullopt; entry && load(*entry)) return;
  build(input, asks_for_more(device, input)
                   ? fmt::format("{} -cl-nv-verbose -DCLRUN_BUILD={:.0f}", options_, 1e9 * now())
                   : options_);
  if (!kernels_.empty()) key_ = std::move(key);
}

void Program::keep() {
  if (key_.empty()) return;
  // Some drivers describe no parameters for a program made from a binary, and none a log, so an entry holds those too.
  const std::string signatures = pack(kernels_);
  const auto write = [key = key_, program = handle_->program,
                      head = fmt::format("{}\n{}{}\n{}", signatures.size(), signatures, log_.size(), log_)] {
    cache::write("programs", key, head + binary_of(program));
  };
  if (!device_.quirks().compiles_all_for_a_binary) return write();

  // That costs as much as the build, so it is worth it only for a text that comes again. For a library of kernels, the
  // driver's own cache must do.
  constexpr size_t most_kernels = 6;
  if (kernels_.size() > most_kernels) return;
  const std::string name = fmt::format("{:x}", digest_of(key_));
  const std::optional<std::string> state = cache::read("sightings", name);
  if (!state) cache::write("sightings", name, "seen");
  constexpr size_t most_chores = 32;
  if (state != "seen" || device_.chores.size() >= most_chores) return;
  device_.chores.emplace_back([name, write] {
    // One that is cut short is not tried again.
    cache::write("sightings", name, "tried");
    try {
      write();
    } catch (const cl::Error&) {
      return;
    }
    cache::write("sightings", name, "seen");
  });
}

Program::~Program() = default;

void Program::build(const ProgramInput& input, const std::string& options) {
  const Device::Handles& cl = device_.handles();
  cl::Program& program = handle_->program;
  if (input.linked.empty()) {
    program = unbuilt_program(cl, input);
    take_build_step(cl, program, [&] { program.build({cl.device}, options.c_str()); });
  } else {
    program = linked_program(cl, input.linked, {input.text, options}, log_);
  }
  log_ = std::string(trim(log_ + program.getBuildInfo<CL_PROGRAM_BUILD_LOG>(cl.device)));
  drivers_names_ = kernel_names_in(program);
  for (const std::string& name : drivers_names_) {
    try {
      kernels_.push_back(signature_of(cl::Kernel(program, name.c_str())));
    } catch (const cl::Error& error) {
      // Oclgrind refuses a kernel that calls what it lacks, which matters only if that one is launched.
      if (error.err() != CL_INVALID_KERNEL_NAME) throw;
      kernels_.emplace_back().name = name;
    }
  }
}

std::string Program::binary() const { return binary_of(handle_->program); }

bool Program::load(std::string_view entry) {
  const auto take_part = [&] {
    const size_t start = entry.find('\n') + 1;
    const std::string_view part = entry.substr(start, std::stoul(std::string(entry.substr(0, start))));
    entry.remove_prefix(start + part.size());
    return part;
  };
  const std::string_view signatures = take_part();
  const std::string_view log = take_part();
  const Device::Handles& cl = device_.handles();
  try {
    kernels_ = unpack<std::vector<Signature>>(signatures);
    handle_->program = program_from_binary(cl, entry);
    handle_->program.build({cl.device}, options_.c_str());
  } catch (const std::exception&) {
    kernels_.clear();
    return false;
  }
  drivers_names_ = kernel_names_in(handle_->program);
  log_ = log;
  return true;
}

Kernel Program::kernel(const std::string& name) {
  std::string drivers_name = name;
  for (const std::string& listed : drivers_names_) {
    if (as_written(listed) == name) drivers_name = listed;
  }
  return Kernel(std::make_shared<Kernel::Handle>(
      Kernel::Handle{device_.handles(), cl::Kernel(handle_->program, drivers_name.c_str()), {}, {}}));
}

PendingProgram::PendingProgram(Device& device, ProgramInput input)
    : is_cached(input.cache && cache::has("programs", cache_key(device, input))) {
  const auto task = std::make_shared<std::packaged_task<std::unique_ptr<Program>()>>(
      [&device, own = std::move(input)] { return std::make_unique<Program>(device, own); });
  program_ = task->get_future();
  build_ = device.start_build([task] { (*task)(); });
}

std::unique_ptr<Program> PendingProgram::take() {
  build_.wait();
  return program_.get();
}

}  // namespace clrun
