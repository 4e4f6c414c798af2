#include "run/worker.hpp"

#include <fcntl.h>
#include <sys/prctl.h>
#include <sys/resource.h>

#include <csignal>
#include <cstdio>

#include "job/cases.hpp"
#include "job/defines.hpp"
#include "protocol/encoding.hpp"
#include "run/device_types.hpp"
#include "run/run_case.hpp"
#include "run/sanitizer.hpp"

namespace clrun {
namespace {

class Worker {
 public:
  Reply answer(const Request& request) {
    Reply reply;
    Stages stages(*activity_, request);
    try {
      stages.begin(Work::device);
      if (request.task == Task::list_devices) {
        reply.devices = list_devices();
      } else {
        work_on_job(request, stages, reply);
      }
    } catch (...) {
      const Error error = as_error(std::current_exception());
      reply.result.status = error.status();
      reply.result.message = error.what();
    }
    reply.result.stages = stages.finish();
    rusage usage{};
    getrusage(RUSAGE_SELF, &usage);
    reply.result.peak_memory = 1024 * static_cast<uint64_t>(usage.ru_maxrss);
    // After a fault, a GPU's context fails every call. Oclgrind counts its findings over the life of the process.
    reply.spoilt = (session_ && session_->spoilt) || request.settings.sanitize;
    return reply;
  }

 private:
  void work_on_job(const Request& request, Stages& stages, Reply& reply) {
    const Job job = parse_job(std::make_shared<const TextFile>(TextFile{request.job_path, request.job_text}));
    reply.result.files = files_named_by(job);
    Overrides overrides;
    for (const Setting& setting : request.overrides) overrides.push_back(override_from(setting.name, setting.value));
    const Constants params = resolve_params(job, overrides);

    if (request.settings.sanitize) prepare_sanitizer();
    if (!session_ || session_->selector != request.device) session_.emplace(request.device);
    reply.result.device = session_->device.info().name;
    activity_->device.set(reply.result.device);

    TimingLock lock(request.settings.bench.lock, stages);
    const Context context{request, job, params, *session_, stages, lock};
    try {
      if (request.task == Task::describe_program) {
        reply.kernels = describe_program(context);
      } else {
        run_case(context, reply.result);
      }
    } catch (const Error&) {
      throw;
    } catch (...) {
      session_->spoilt = true;
      throw;
    }
  }

  static std::vector<Signature> describe_program(const Context& context);

  std::shared_ptr<Activity> activity_ = map_activity(activity_descriptor);
  std::optional<Session> session_;
};

/// The program's kernels, with their typedefs resolved where those are numbers.
std::vector<Signature> Worker::describe_program(const Context& context) {
  context.stages.begin(Work::build);
  const ProgramSpec& spec = context.job.program;
  const auto program = context.session.programs.build(
      assemble_source(spec, define_lines(context.job, spec, context.params), context.job.file->path), spec, "",
      context.request.settings.cache);
  std::vector<Signature> kernels = program->kernels();
  for (Signature& kernel : kernels) {
    for (Parameter& parameter : kernel.parameters) {
      const std::string base = parameter.base_type();
      if (parameter.is_image() || base == "sampler_t" || base == "void") continue;
      const std::optional<Type> number = numeric_type(*program, base);
      parameter.number_type = number ? number->name() : "";
      parameter.size = size_of_type(*program, base);
    }
  }
  return kernels;
}

}  // namespace

void serve() {
  // A kernel that hangs would never notice that the parent is gone. If it is gone already, the first read ends.
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  const rlimit no_core{0, 0};
  setrlimit(RLIMIT_CORE, &no_core);
  for (const int descriptor : {channel_descriptor, activity_descriptor}) fcntl(descriptor, F_SETFD, FD_CLOEXEC);

  Worker worker;
  while (const std::optional<std::string> message = receive_message(channel_descriptor)) {
    const Reply reply = worker.answer(unpack<Request>(*message));
    (void)std::fflush(nullptr);
    if (!send_message(channel_descriptor, pack(reply))) break;
  }
  // Drivers take long to shut down in good order, and some crash in it.
  _exit(0);
}

}  // namespace clrun
