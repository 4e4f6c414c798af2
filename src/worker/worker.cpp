#include "worker/worker.hpp"

#include <algorithm>
#include <cstdio>
#include <cstdlib>

#include "core/base/environment.hpp"
#include "core/base/hash.hpp"
#include "core/base/scratch.hpp"
#include "core/platform/pages.hpp"
#include "core/platform/process.hpp"
#include "core/protocol/channel.hpp"
#include "core/protocol/encoding.hpp"
#include "job/cases.hpp"
#include "worker/checks/wide_integers.hpp"
#include "worker/describe_program.hpp"
#include "worker/launch/packings.hpp"
#include "worker/reference/references.hpp"
#include "worker/run_case.hpp"
#include "worker/sanitize/sanitizer.hpp"
#include "worker/view/view.hpp"

namespace clrun {
namespace {

class Worker {
 public:
  explicit Worker(ScreenMaker make_screen) : make_screen_(std::move(make_screen)) {}

  Reply answer(const Request& request) {
    Reply reply;
    Timeline timeline(*activity_, request);
    try {
      timeline.begin(Work::device);
      // PoCL cannot do without a cache, so it gets one that goes with this worker.
      if (!request.settings.cache && environment("POCL_CACHE_DIR").empty())
        set_variable("POCL_CACHE_DIR", scratch_folder("pocl"));
      if (request.task == Task::list_devices) {
        reply.devices = list_devices();
      } else {
        work_on_job(request, timeline, reply);
      }
    } catch (...) {
      const Error error = as_error(std::current_exception());
      // After a fault, a GPU's context fails every call.
      reply.replace_worker = error.status() == Status::error;
      reply.result.end_with(error);
    }
    reply.result.stages = timeline.finish();
    reply.result.peak_memory = peak_memory();
    // Oclgrind counts its findings over the life of the process.
    reply.replace_worker |=
        (session_ && (session_->memory_damaged || session_->builds.have_kept_state())) || request.settings.sanitize;
    return reply;
  }

 private:
  void work_on_job(const Request& request, Timeline& timeline, Reply& reply) {
    const Job& written = job_of(request);
    const Case chosen = case_of(written, overrides_from(written, request.overrides));
    const Job& job = chosen.of(written);
    reply.result.files = files_named_by(job);

    if (job.steps.empty() && !job.incomplete.empty()) raise(Status::skipped, "{}", job.incomplete);
    if (request.task == Task::run_case) references_.start_case(job, request.settings.watch_round);
    const std::unique_ptr<Screen> screen = open_screen(request.settings.view);
    const DeviceInfo& device = open_device(request, screen.get());
    reply.result.device = device.name;
    session_->builds.start_case();
    for (const std::string& requirement : job.requirements) {
      if (!device.has(requirement)) raise(Status::skipped, "the device lacks {}", requirement);
    }

    TimingLock lock(device, request.settings.bench.enabled, timeline);
    const Context context{request, job, chosen.params, *session_, timeline, lock};
    if (request.task == Task::describe_program) {
      reply.kernels = describe_program(context);
      reply.devices = {device};
      return;
    }
    JobInput input = written;
    input.packings = packings_of(context);
    if (input.packings.empty()) return run(context, written, screen.get(), reply.result);
    const Job packed = parse_job(std::move(input));
    const Case repacked = case_of(packed, chosen.overrides);
    run({request, repacked.of(packed), repacked.params, *session_, timeline, lock}, packed, screen.get(), reply.result);
  }

  /// `written` is the job before its text params have their values.
  void run(Context context, const Job& written, Screen* screen, Result& result) {
    const std::unique_ptr<CaseReference> reference = references_.reference_for(context, written);
    const std::unique_ptr<CaseReference> against = references_.against_for(context, written);
    context.reference = reference.get();
    context.against = against.get();
    if (reference) result.reference = reference->source().name;
    if (against) result.against = against->source().name;
    if (context.request.settings.edges) context.integers = widest_integers(context);
    if (!context.request.settings.view.buffer.empty()) return view_case(context, screen, result);
    try {
      run_case(context, result);
    } catch (const Error& error) {
      // A check that could not be tried beforehand has met an index or a divisor that it cannot take.
      if (error.status() != Status::invalid || context.integers.empty()) throw;
      context.integers = {};
      run_case(context, result);
    }
    references_.describe_against(context, written, result);
    result.surroundings = mix(reference ? reference->source().digest_of_code : 0, session_->device.identity());
  }

  /// The cases of a sweep or a search come one after another, so the last job is kept.
  const Job& job_of(const Request& request) {
    const auto is_same = [](const auto& kept, const Setting& sent) {
      return kept->path == sent.name && kept->text == sent.value;
    };
    if (job_.file && job_.file->text == request.job_text && job_.file->path == request.job_path &&
        std::ranges::equal(job_.bases, request.job_bases, is_same) &&
        job_.compiler_words == request.settings.compiler_words)
      return job_;
    JobInput input{
        std::make_shared<const TextFile>(request.job_path, request.job_text), {}, request.settings.compiler_words};
    for (const Setting& base : request.job_bases)
      input.bases.push_back(std::make_shared<const TextFile>(base.name, base.value));
    job_ = parse_job(std::move(input));
    return job_;
  }

  [[nodiscard]] std::unique_ptr<Screen> open_screen(const ViewSettings& view) const {
    try {
      return view.window ? make_screen_() : nullptr;
    } catch (const Error&) {
      // A recording of known length can do without.
      if (view.record.empty() || view.frames == 0) throw;
      return nullptr;
    }
  }

  const DeviceInfo& open_device(const Request& request, const Screen* screen) {
    if (request.settings.sanitize) prepare_sanitizer(request.settings);
    if (screen != nullptr) open_for_viewing(session_, request.device, *screen);
    if (!session_ || session_->selector != request.device) session_.emplace(request.device);
    activity_->device.set(session_->device.info().name);
    activity_->holds_gpu = !session_->device.info().is_cpu();
    return session_->device.info();
  }

  ScreenMaker make_screen_;
  std::shared_ptr<Activity> activity_ = map_activity(Descriptor::inherited(activity_descriptor));
  std::optional<Session> session_;
  References references_;
  Job job_;
};

}  // namespace

void serve(const ScreenMaker& make_screen) {
  // A kernel that hangs would never notice that the parent is gone. If it is gone already, the first read ends.
  become_expendable();
  const Descriptor channel = Descriptor::inherited(channel_descriptor);

  Worker worker(make_screen);
  while (const std::optional<std::string> message = receive_message(channel)) {
    const Reply reply = worker.answer(unpack<Request>(*message));
    (void)std::fflush(nullptr);
    if (!send_message(channel, pack(reply))) break;
  }
  // Drivers take long to shut down in good order, and some crash in it.
  std::_Exit(0);
}

}  // namespace clrun
