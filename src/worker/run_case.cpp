#include "worker/run_case.hpp"

#include <algorithm>

#include "core/base/clock.hpp"
#include "core/base/files.hpp"
#include "core/data/formats.hpp"
#include "core/platform/streams.hpp"
#include "worker/build/dump.hpp"
#include "worker/checks/first_difference.hpp"
#include "worker/checks/investigate.hpp"
#include "worker/fill/print.hpp"
#include "worker/head_start.hpp"
#include "worker/measure/bench.hpp"
#include "worker/measure/in_turns.hpp"
#include "worker/reference/case_reference.hpp"
#include "worker/sanitize/sanitizer.hpp"

namespace clrun {
namespace {

void warn_of_files(const Job& job, Strings& warnings) {
  const auto look_at = [&](const std::string& buffer, const DataFile* file, const Location& location) {
    if (file == nullptr) return;
    if (const auto warning = location.blame([&] { return warning_about_file(*file, job.buffers.find(buffer)->type); }))
      add_once(warnings, *warning);
  };
  for (const BufferSpec& buffer : job.buffers)
    look_at(buffer.name, std::get_if<DataFile>(&buffer.initialiser.how), buffer.initialiser.location);
  for_each_step(job.steps, [&](const Step& step) {
    if (const auto* set = std::get_if<step::Set>(&step.action))
      look_at(set->buffer, std::get_if<DataFile>(&set->initialiser.how), set->initialiser.location);
  });
  if (const auto* files = job.reference ? std::get_if<reference::Files>(&job.reference->form) : nullptr) {
    for (const reference::Files::Stored& stored : files->stored) look_at(stored.name, &stored.file, stored.location);
  }
}

void note_programs(const Request& request, const Setup& setup, const Builder& builder, CaseOutcome& outcome) {
  append(outcome.files, builder.files);
  for (const std::shared_ptr<UserProgram>& program : builder.programs) {
    for (const std::string& warning : program->warnings) add_once(outcome.warnings, warning);
    for (const std::string& note : program->notes) add_once(outcome.notes, note);
    if (request.wanted.dump.empty()) continue;
    setup.timeline.begin(Work::save, request.wanted.dump);
    append(outcome.dumped, dump_program(request, setup.job.file->disk, *program, setup.session.device));
  }
}

void deliver_buffers(const Wanted& wanted, const Setup& setup, Buffers& buffers, CaseOutcome& outcome) {
  Disk& disk = setup.job.file->disk;
  for (Buffer& buffer : buffers.all()) {
    for (const Setting& save : wanted.save) {
      if (save.name != buffer.name) continue;
      const DataFile file{save.value, "", &disk};
      if (std::ranges::any_of(outcome.files, [&](const std::string& read) { return same_file(read, file.path, disk); }))
        refuse("{} is not saved to {}, which the job reads", buffer.name, file.path);
      setup.timeline.begin(Work::save, file.path);
      require_replaceable(file, buffer.layout());
      if (const auto warning = write_data(file, buffer.layout(), buffers.current(buffer)->all()))
        outcome.warnings.push_back(*warning);
      if (setup.session.uses_cache) note_as_saved(file);
    }
    if (contains(wanted.print, buffer.name))
      outcome.printed.push_back(buffer_text(buffer.name, *buffers.current(buffer)));
  }
}

void measure(const Wanted& wanted, const Setup& setup, const CheckPlan& plan, std::unique_ptr<CheckedRun> run,
             CaseOutcome& outcome) {
  const MutedOutput muted;
  bench(setup, wanted, run->execution, outcome);
  run.reset();
  if (plan.against != nullptr && wanted.details)
    outcome.bench.against = time_in_turns(setup, plan.against->other().setup(), wanted.bench);
}

/// The run that has failed took `seconds`.
void explain(const Setup& setup, const CheckPlan& plan, std::unique_ptr<CheckedRun> run, double seconds,
             CaseOutcome& outcome) {
  const auto failed = std::ranges::find(outcome.checks, false, &CheckResult::passed);
  if (failed == outcome.checks.end()) return;
  const std::optional<size_t> difference = run->implied.first_difference;
  for (const Work work : {Work::build, Work::reference, Work::sanitize, Work::widen})
    seconds -= setup.timeline.spent(work);
  CheckPlan again = plan;
  again.explains = again.draws = false;
  if (!failed->is_sharp) investigate(setup, again, std::move(run), seconds, *failed);
  if (difference && !setup.session.memory_damaged)
    outcome.checks[*difference].notes.push_back(first_difference(setup, plan.against->other(), outcome.launches));
}

}  // namespace

void run_case(const Request& request, const Setup& setup, CheckPlan plan, CaseOutcome& outcome) {
  if (setup.session.device.info().is_cpu()) setup.lock.before_using_device();
  warn_of_files(setup.job, outcome.warnings);

  const double start = now();
  Sanitizer sanitizer(setup, request);
  plan.is_faulty = [&] { return sanitizer.has_findings(); };
  const HeadStart head_start(setup, request, sanitizer);
  std::unique_ptr<CheckedRun> run =
      run_until_sure(setup, plan,
                     {[&](CheckedRun& first) { head_start.use_wait(first); },
                      [&](const ReadyLaunch& launch) { return sanitizer.check(launch); }});
  const std::optional<Error> objection = sanitizer.conclude(outcome);

  outcome.launches = run->execution.launcher.launches;
  outcome.checks = run->written.results;
  note_programs(request, setup, run->execution.launcher.builder, outcome);
  for (const CaseReference* reference : {plan.reference, plan.against}) {
    if (reference != nullptr) append(outcome.files, reference->files());
  }
  if (run->failure && objection && objection->status() == Status::failed) {
    const Error later = as_error(run->failure);
    setup.session.memory_damaged |= later.status() == Status::error;
    throw objection->followed_by(later.what());
  }
  if (run->failure) std::rethrow_exception(run->failure);
  outcome.status = run->passed ? Status::passed : Status::failed;
  if (objection && (run->passed || objection->status() == Status::failed)) outcome.end_with(*objection);
  outcome.vacuous = run->passed && !outcome.checks.empty() && run->written.is_vacuous();
  outcome.gaps = run->written.gaps;

  deliver_buffers(request.wanted, setup, run->execution.buffers, outcome);
  if (outcome.status == Status::passed && request.wanted.bench.enabled)
    return measure(request.wanted, setup, plan, std::move(run), outcome);
  if (plan.explains) explain(setup, plan, std::move(run), now() - start, outcome);
}

}  // namespace clrun
