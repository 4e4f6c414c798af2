#include "worker/worker.hpp"

#include <algorithm>
#include <cstdio>
#include <cstdlib>

#include "core/base/environment.hpp"
#include "core/base/hash.hpp"
#include "core/base/scratch.hpp"
#include "core/platform/pages.hpp"
#include "core/platform/process.hpp"
#include "job/cases.hpp"
#include "worker/checks/wide_integers.hpp"
#include "worker/describe_program.hpp"
#include "worker/launch/packings.hpp"
#include "worker/reference/references.hpp"
#include "worker/remote/other_host.hpp"
#include "worker/run_case.hpp"
#include "worker/view/view.hpp"

namespace clrun {
namespace {

class Worker {
 public:
  Worker(Parent& parent, ScreenMaker make_screen) : parent_(parent), make_screen_(std::move(make_screen)) {}

  Reply answer(const Request& request) {
    Reply reply;
    Timeline timeline(parent_, request.timeouts);
    try {
      timeline.begin(Work::device);
      // PoCL cannot do without a cache, so it gets one that goes with this worker.
      if (!request.uses_cache && environment("POCL_CACHE_DIR").empty())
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
      reply.outcome.end_with(error);
    }
    other_host_.end_case(reply);
    reply.outcome.stages = timeline.finish();
    reply.outcome.peak_memory = peak_memory();
    reply.replace_worker |= session_ && (session_->memory_damaged || session_->builds.have_kept_state());
    reply.has_chores = session_ && !session_->device.chores.empty();
    return reply;
  }

  /// A case that has ended early may have left some running.
  void await_builds() {
    if (session_) session_->device.await_builds();
  }

  void do_chores() {
    constexpr double seconds_to_start_one = 0.5;
    const double start = now();
    if (!session_) return;
    for (const std::function<void()>& chore : session_->device.chores) {
      if (now() - start < seconds_to_start_one) chore();
    }
  }

 private:
  void work_on_job(const Request& request, Timeline& timeline, Reply& reply) {
    const Job& written = job_of(request);
    const Case chosen = case_of(written, overrides_from(written, request.options.set));
    const Job& job = chosen.of(written);
    reply.outcome.files = files_named_by(job);

    if (job.steps.empty() && !job.incomplete.empty()) raise(Status::skipped, "{}", job.incomplete);
    if (request.task == Task::run_case) references_.start_case(job, request.origin.round);
    const std::unique_ptr<Screen> screen = open_screen(request.wanted.view);
    const DeviceInfo& device = open_device(request, screen.get());
    timeline.note_device(device);
    reply.outcome.device = device.name;
    session_->uses_cache = request.uses_cache;
    session_->builds.start_case();
    for (const std::string& requirement : job.requirements) {
      if (!device.has(requirement)) raise(Status::skipped, "the device lacks {}", requirement);
      if (requirement.ends_with("_fp64") && !limits_of(job, request.options).doubles)
        raise(Status::skipped, "the limits rule out {}", requirement);
    }

    TimingLock lock(device, request.wanted.bench.enabled, timeline);
    const Setup setup = setup_for(request, job, chosen.params, *session_, timeline, lock);
    if (request.task == Task::describe_program) {
      reply.kernels = describe_program(setup);
      reply.devices = {device};
      return;
    }
    JobInput input = written;
    input.packings = packings_of(setup);
    if (input.packings.empty()) return run(request, setup, written, screen.get(), reply.outcome);
    const Job packed = parse_job(std::move(input));
    const Case repacked = case_of(packed, chosen.overrides);
    run(request, setup_for(request, repacked.of(packed), repacked.params, *session_, timeline, lock), packed,
        screen.get(), reply.outcome);
  }

  /// `written` is the job before its text params have their values.
  void run(const Request& request, Setup setup, const Job& written, Screen* screen, CaseOutcome& outcome) {
    if (request.task == Task::give_results) return give_results(setup, *home_of(parent_), outcome);
    if (request.options.edges) {
      const std::unique_ptr<CaseReference> reference = references_.reference_for(request, setup, written);
      setup.fill.integers = widest_integers(setup, reference ? &reference->source() : nullptr);
    }
    if (!request.wanted.view.buffer.empty()) return view_case(request, setup, parent_, screen, outcome);
    const CaseOutcome before = outcome;
    try {
      run_with_references(request, setup, written, outcome);
    } catch (const Error& error) {
      // A check that could not be tried beforehand has met an index or a divisor that it cannot take.
      if (error.status() != Status::invalid || setup.fill.integers.empty()) throw;
      setup.fill.integers = {};
      run_with_references(request, setup, written, outcome = before);
    }
  }

  void run_with_references(const Request& request, const Setup& setup, const Job& written, CaseOutcome& outcome) {
    const std::unique_ptr<CaseReference> reference = references_.reference_for(request, setup, written);
    const std::unique_ptr<CaseReference> against = references_.against_for(request, setup, written);
    const std::unique_ptr<CaseReference> captured = references_.captured_for(request, setup, written);
    if (reference) outcome.reference = reference->source().name;
    if (against) outcome.against = against->source().name;
    const CheckPlan plan{.reference = reference.get(),
                         .against = against.get(),
                         .captured = captured.get(),
                         .read_before_launch = request.job.read_before_launch,
                         .read_from_reference = request.job.read_from_reference,
                         .check_on = request.options.check_on,
                         .covers_all = request.options.validate,
                         .explains = request.wanted.details,
                         .draws = request.wanted.pictures,
                         .origin = request.origin,
                         .loss_in_double = request.loss_in_double};
    run_case(request, setup, plan, parent_, outcome);
    if (against) references_.describe_against(request.options.against, setup, written, outcome);
    outcome.surroundings = mix(reference ? reference->source().digest_of_code : 0, session_->device.identity());
  }

  /// The cases of a sweep or a search come one after another, so the last job is kept.
  const Job& job_of(const Request& request) {
    const auto is_same = [](const auto& kept, const Setting& sent) {
      return kept->path == sent.name && kept->text == sent.value;
    };
    if (job_.file && job_.file->text == request.job.text && job_.file->path == request.job.path &&
        job_.file->parts == request.job.parts && std::ranges::equal(job_.bases, request.job.bases, is_same) &&
        job_.compiler_words == request.options.compiler_words)
      return job_;
    job_ = parse_job(job_input_of(request, parent_));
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
    if (screen != nullptr) open_for_viewing(session_, request.options.device, *screen);
    if (!session_ || session_->selector != request.options.device) session_.emplace(request.options.device);

    return session_->device.info();
  }

  Parent& parent_;
  ScreenMaker make_screen_;
  std::optional<Session> session_;
  OtherHost other_host_{parent_};
  References references_{parent_, std::bind_front(&OtherHost::reference_for, &other_host_)};
  Job job_;
};

}  // namespace

void serve(Parent& parent, const ScreenMaker& make_screen) {
  // A kernel that hangs would never notice that the parent is gone. If it is gone already, the first read ends.
  become_expendable();

  Worker worker(parent, make_screen);
  while (const std::optional<Request> request = parent.next_request()) {
    const Reply reply = worker.answer(*request);
    (void)std::fflush(nullptr);
    parent.reply(reply);
    worker.await_builds();
  }
  worker.do_chores();
  // Drivers take long to shut down in good order, and some crash in it.
  std::_Exit(0);
}

}  // namespace clrun
