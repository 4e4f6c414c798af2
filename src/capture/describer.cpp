#include "capture/describer.hpp"

#include "core/base/interrupt.hpp"
#include "capture/json_text.hpp"
#include "source/clang/parameter_facts.hpp"

namespace clrun {

const Reply& Describer::build(const std::string& job_text, const std::string& device) {
  constexpr double longest_build = 600;
  const std::string key = device + job_text;
  if (programs_.contains(key)) return programs_.at(key);
  Request request;
  request.task = Task::describe_program;
  request.device = device;
  request.job_path = job_path_;
  request.job_text = job_text;
  request.timeout = longest_build;
  // To be asked for a binary, PoCL compiles every kernel of a program.
  request.settings.cache = false;
  Reply reply;
  try {
    reply = pool_.ask(request);
  } catch (const Interrupted&) {
    reply.result.message = "clrun was interrupted";
  }
  // The program may have been given drivers of its own.
  if (reply.result.status == Status::no_device && !device.empty()) return programs_[key] = build(job_text, "");
  return programs_[key] = std::move(reply);
}

const KernelTypes& Describer::types_of(const Strings& program, const spool::Launch& launch) {
  const std::string job_text = json_object(program);
  const std::string key = join({launch.kernel, launch.device, job_text});
  if (kernels_.contains(key)) return kernels_.at(key);

  const Reply& reply = build(job_text, launch.device);
  KernelTypes& types = kernels_[key];
  for (const StageTime& stage : reply.result.stages) types.build_seconds += stage.seconds;
  const Signature* kernel = find_named(reply.kernels, as_written(launch.kernel));
  if (kernel == nullptr || kernel->parameters.size() != launch.arguments.size()) {
    const std::string_view cause = split(reply.result.message, '\n')[0];
    types.warning = reply.result.status == Status::build_error ? fmt::format("its job does not build: {}", cause)
                    : cause.empty()                            ? "its program is not the same when it is built again"
                                                               : std::string(cause);
    return types;
  }
  if (find_named(kernel->parameters, "") != nullptr) return types;

  const Job job = parse_job({std::make_shared<const TextFile>(job_path_, job_text), {}, {}});
  const std::vector<ParameterFacts> from_source =
      read_parameter_facts(job, *kernel, reply.devices.at(0), Casts::all_alike);
  for (const Parameter& parameter : kernel->parameters) {
    const auto& [told, is_recast] = from_source[types.parameters.size()];
    const bool takes_bytes = parameter.is_pointer() && parameter.size <= 1;
    types.parameters.push_back(
        {parameter, told ? told : Type::named(parameter.number_type), told && takes_bytes, is_recast});
  }
  return types;
}

}  // namespace clrun
