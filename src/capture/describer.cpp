#include "capture/describer.hpp"

#include "core/base/interrupt.hpp"
#include "source/tree/parameter_facts.hpp"

namespace clrun {

const Reply& Describer::build(const std::string& text, const std::string& device) {
  constexpr double longest_build = 600;
  const std::string key = device + text;
  if (programs_.contains(key)) return programs_.at(key);
  Request request;
  request.task = Task::describe_program;
  request.options.device = device;
  request.job.path = job_path_;
  request.job.text = text;
  request.timeouts.step = longest_build;
  // To be asked for a binary, PoCL compiles every kernel of a program.
  request.uses_cache = false;
  Reply reply;
  try {
    reply = runner_.ask(request);
  } catch (const Interrupted&) {
    reply.outcome.message = "clrun was interrupted";
  }
  // The program may have been given drivers of its own.
  if (reply.outcome.status == Status::no_device && !device.empty()) return programs_[key] = build(text, "");
  return programs_[key] = std::move(reply);
}

const KernelTypes& Describer::types_of(const JsonValue& program, const spool::Launch& launch) {
  const std::string text = json_line(program);
  const std::string key = join({launch.kernel, launch.device, text});
  if (kernels_.contains(key)) return kernels_.at(key);

  const Reply& reply = build(text, launch.device);
  KernelTypes& types = kernels_[key];
  for (const StageTime& stage : reply.outcome.stages) types.build_seconds += stage.seconds;
  const Signature* kernel = find_named(reply.kernels, as_written(launch.kernel));
  if (kernel == nullptr || kernel->parameters.size() != launch.arguments.size()) {
    const std::string_view cause = split(reply.outcome.message, '\n')[0];
    types.warning = reply.outcome.status == Status::build_error ? fmt::format("its job does not build: {}", cause)
                    : cause.empty()                             ? "its program is not the same when it is built again"
                                                                : std::string(cause);
    return types;
  }
  if (find_named(kernel->parameters, "") != nullptr) return types;

  const Job job = parse_job({std::make_shared<const TextFile>(job_path_, text), {}, {}});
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
