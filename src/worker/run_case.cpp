#include "worker/run_case.hpp"

#include <algorithm>

#include "check/compare/inspect.hpp"
#include "core/base/clock.hpp"
#include "core/base/files.hpp"
#include "core/data/formats.hpp"
#include "core/data/npy.hpp"
#include "core/platform/streams.hpp"
#include "job/cases.hpp"
#include "worker/build/dump.hpp"
#include "worker/checks/first_difference.hpp"
#include "worker/checks/investigate.hpp"
#include "worker/fill/print.hpp"
#include "worker/fill/saving.hpp"
#include "worker/head_start.hpp"
#include "worker/inspection.hpp"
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
  if (const reference::Files* files = stored_results_of(job)) {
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

/// What a pass of the job does not show.
void note_limits(const Job& job, const Builder& builder, CaseOutcome& outcome) {
  if (!job.ignored.empty()) outcome.notes.push_back(fmt::format("the rules ignore {}", join(job.ignored)));
  if (!job.captured) return;
  Disk& disk = job.file->disk;
  const std::string copies = path_in(disk.real_path(folder_of(job.file->path)), "kernels/");
  const auto is_copy = [&](const std::string& file) {
    return disk.real_path(file).starts_with(copies) && is_file(file, disk);
  };
  if (job.captured->stands_in) {
    outcome.warnings.emplace_back("the repository's files are not where they were, so it runs a copy of them");
  } else if (std::ranges::any_of(builder.files, is_copy)) {
    outcome.notes.push_back(
        fmt::format("it runs a copy of source that the program made; to test what it makes now: clrun {} -- PROGRAM",
                    folder_text(job)));
  }
}

void print_slices(const Wanted& wanted, const Setup& setup, Buffers& buffers, CaseOutcome& outcome) {
  for (const std::string& text : wanted.print) {
    const Slice slice = parse_slice(text);
    std::optional<Box> box;
    try {
      if (!setup.job.buffers.contains(slice.name)) refuse("");
      box = box_of(slice, buffers[slice.name].layout(), scope_of(setup.job, setup.params));
    } catch (const Error& error) {
      outcome.unanswered.push_back({"--print " + slice.text, error.what()});
    }
    if (box) outcome.printed.push_back(slice_text(slice, *box, *buffers.current(buffers[slice.name])));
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
      const ContentsPtr held = buffers.current(buffer);
      if (const auto warning = save_buffer(buffer.name, file, buffer.layout(), held->all(), setup.session.uses_cache))
        outcome.warnings.push_back(*warning);
    }
  }
  print_slices(wanted, setup, buffers, outcome);
}

void hand_back(Parent& parent, const Setup& setup, Buffers& buffers) {
  for (Buffer& buffer : buffers.all()) {
    setup.timeline.begin(Work::save, buffer.name);
    const auto* file = std::get_if<DataFile>(&buffer.spec->initialiser.how);
    const ContentsPtr held = buffers.current(buffer);
    const bool is_as_given = file != nullptr && file->disk->facts_of(file->path).is_in_memory && buffer.sets == 0 &&
                             !buffer.is_image() && (held == buffer.host_put || !first_change(*buffer.host_put, *held));
    if (is_as_given) {
      parent.hand_back(buffer.name, {});
    } else {
      write_npy(buffer.layout(), held->all(), [&](FileParts parts) { parent.hand_back(buffer.name, parts); });
    }
  }
}

void measure(const Wanted& wanted, const Setup& setup, const CheckPlan& plan, std::unique_ptr<CheckedRun> run,
             CaseOutcome& outcome) {
  const MutedOutput muted;
  bench(setup, wanted, run->execution, outcome);
  run.reset();
  if (plan.against != nullptr && plan.against->kernels() != nullptr && wanted.details)
    outcome.bench.against = time_in_turns(setup, plan.against->kernels()->setup(), wanted.bench);
}

/// The run that has failed took `seconds`.
void diagnose_failure(const Setup& setup, const CheckPlan& plan, std::unique_ptr<CheckedRun> run, double seconds,
                      CaseOutcome& outcome) {
  const auto failed = std::ranges::find(outcome.checks, false, &CheckResult::passed);
  if (failed == outcome.checks.end()) return;
  const std::optional<size_t> difference = run->implied.first_difference;
  for (const Work work : {Work::build, Work::reference, Work::sanitize, Work::widen})
    seconds -= setup.timeline.spent(work);
  CheckPlan again = plan;
  again.explains = again.draws = false;
  again.on_check = nullptr;
  if (!failed->is_sharp) investigate(setup, again, std::move(run), seconds, *failed);
  if (difference && plan.against->kernels() != nullptr && !setup.session.memory_damaged)
    outcome.checks[*difference].notes.push_back(first_difference(setup, *plan.against->kernels(), outcome.launches));
}

/// Empty if there is none, or no copy of the kernels can be made.
std::string first_wrong_element(const CheckedRun& run, const Setup& setup) {
  const auto has_source = [](const auto& launched) { return !launched.first->source().compiled; };
  if (std::ranges::none_of(run.execution.launcher.launched, has_source) || setup.session.device.quirks().is_simulator)
    return "";
  for (const CheckResult& check : run.written.results) {
    if (std::string element = check.first_wrong(); !element.empty()) return element;
  }
  return "";
}

/// What has ended a run early, after the sanitizer's findings if it has any.
Error early_end(const CheckedRun& run, const std::optional<Error>& objection) {
  const Error error = as_error(run.failure);
  return objection && objection->status() == Status::failed ? objection->followed_by(error.what()) : error;
}

}  // namespace

void run_case(const Request& request, const Setup& setup, CheckPlan plan, Parent& parent, CaseOutcome& outcome) {
  if (setup.session.device.info().is_cpu()) setup.lock.before_using_device();
  warn_of_files(setup.job, outcome.warnings);

  const double start = now();
  Sanitizer sanitizer(setup, request);
  Inspection inspection(setup, request);
  plan.is_faulty = [&] { return sanitizer.has_findings(); };
  plan.on_check = std::bind_front(&Subjects::note_check, &inspection.subjects);
  const HeadStart head_start(setup, request, sanitizer);
  const auto before_steps = [&](CheckedRun& first) { head_start.use_wait(first); };
  const auto before_launch = [&](const ReadyLaunch& launch) {
    inspection.note_launch(launch);
    return sanitizer.check(launch);
  };
  std::unique_ptr<CheckedRun> run = run_until_sure(setup, plan, {before_steps, before_launch});
  const std::optional<Error> objection = sanitizer.conclude(outcome);

  outcome.launches = run->execution.launcher.launches;
  outcome.checks = run->written.results;
  outcome.first_wrong = first_wrong_element(*run, setup);
  note_programs(request, setup, run->execution.launcher.builder, outcome);
  note_limits(setup.job, run->execution.launcher.builder, outcome);
  for (const CaseReference* reference : {plan.reference, plan.against}) {
    if (reference != nullptr) append(outcome.files, reference->files());
  }
  if (run->failure) {
    const Error ending = early_end(*run, objection);
    const Status cause = as_error(run->failure).status();
    setup.session.memory_damaged |= cause == Status::error;
    if (cause == Status::invalid && setup.job.captured && outcome.launches.empty())
      throw ending.followed_by("    if its parameters have changed, " + renewal_text(setup.job));
    if (cause != Status::failed) throw Error(ending);
    inspection.note_end(run->execution.buffers, outcome.launches);
    run.reset();
    inspection.add_to(outcome);
    throw Error(ending);
  }
  outcome.status = run->passed ? Status::passed : Status::failed;
  if (objection && (run->passed || objection->status() == Status::failed)) outcome.end_with(*objection);
  outcome.vacuous = run->passed && !outcome.checks.empty() && run->written.is_vacuous();
  outcome.gaps = run->written.gaps;

  deliver_buffers(request.wanted, setup, run->execution.buffers, outcome);
  if (request.wanted.hands_back && request.wanted.details) hand_back(parent, setup, run->execution.buffers);
  inspection.note_end(run->execution.buffers, outcome.launches);
  if (outcome.status == Status::passed && request.wanted.bench.enabled) {
    measure(request.wanted, setup, plan, std::move(run), outcome);
  } else if (plan.explains) {
    diagnose_failure(setup, plan, std::move(run), now() - start, outcome);
  }
  run = nullptr;
  inspection.add_to(outcome);
}

}  // namespace clrun
