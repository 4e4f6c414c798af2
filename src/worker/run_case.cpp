#include "worker/run_case.hpp"

#include <algorithm>
#include <filesystem>

#include "core/base/clock.hpp"
#include "core/base/files.hpp"
#include "core/data/formats.hpp"
#include "core/platform/streams.hpp"
#include "worker/build/dump.hpp"
#include "worker/checks/first_difference.hpp"
#include "worker/checks/investigate.hpp"
#include "worker/fill/print.hpp"
#include "worker/measure/bench.hpp"
#include "worker/measure/in_turns.hpp"
#include "worker/reference/case_reference.hpp"
#include "worker/sanitize/sanitizer.hpp"

namespace clrun {
namespace {

void warn_of_files(const Job& job, Strings& warnings) {
  const auto look_at = [&](const std::string& buffer, const DataFile* file, const Location& location) {
    if (file == nullptr) return;
    if (const auto warning =
            location.blame([&] { return warning_about_file(file->path, job.buffers.find(buffer)->type); }))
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

void deliver_buffers(const Context& context, Execution& execution, Result& result) {
  const RunSettings& settings = context.request.settings;
  for (Buffer& buffer : execution.buffers.all()) {
    for (const auto& [name, path] : settings.save) {
      if (name != buffer.name) continue;
      if (std::ranges::any_of(result.files,
                              [&, &saved = path](const std::string& file) { return same_file(file, saved); }))
        refuse("{} is not saved to {}, which the job reads", name, path);
      context.timeline.begin(Work::save, path);
      require_replaceable(path, buffer.layout());
      if (const auto warning = write_data(path, buffer.layout(), execution.buffers.current(buffer)->all()))
        result.warnings.push_back(*warning);
      if (settings.cache) note_as_saved(path);
    }
    if (contains(settings.print, buffer.name))
      result.printed.push_back(buffer_text(buffer.name, *execution.buffers.current(buffer)));
  }
}

}  // namespace

void run_case(const Context& context, Result& result) {
  const RunSettings& settings = context.request.settings;
  if (context.session.device.info().is_cpu()) context.lock.before_using_device();

  warn_of_files(context.job, result.warnings);
  const double start = now();
  std::optional<Error> objection;
  std::unique_ptr<CheckedRun> attempt = run_until_sure(context, [&](CheckedRun& first) {
    if (settings.sanitize) objection = sanitizers_objection(context, first, result);
  });
  Execution& execution = attempt->execution;
  result.launches = execution.launcher.launches;
  // What a simulator that has given up leaves in the buffers means nothing.
  if (!objection || objection->status() == Status::failed) result.checks = execution.written.results;
  append(result.files, execution.launcher.builder.files);
  for (const CaseReference* reference : {context.reference, context.against}) {
    if (reference != nullptr) append(result.files, reference->files());
  }

  for (const std::shared_ptr<UserProgram>& program : execution.launcher.builder.programs) {
    for (const std::string& warning : program->warnings) add_once(result.warnings, warning);
    for (const std::string& note : program->notes) add_once(result.notes, note);
    if (settings.dump.empty()) continue;
    context.timeline.begin(Work::save, settings.dump);
    append(result.dumped, dump_program(context.request, *program, context.session.device));
  }
  if (objection) throw Error(*objection);
  if (attempt->failure) std::rethrow_exception(attempt->failure);
  result.status = attempt->passed ? Status::passed : Status::failed;
  result.vacuous = attempt->passed && !result.checks.empty() && execution.written.is_vacuous();
  result.gaps = execution.written.gaps;
  deliver_buffers(context, execution, result);

  if (attempt->passed && settings.bench.enabled) {
    const MutedOutput muted;
    bench(context, execution, result);
    if (context.against != nullptr && !settings.searching) {
      attempt.reset();
      result.bench.against = time_in_turns(context, context.against->other().context());
    }
    return;
  }
  const auto failed = std::ranges::find(result.checks, false, &CheckResult::passed);
  if (failed == result.checks.end() || settings.searching || settings.sanitize) return;
  const std::optional<size_t> difference = execution.implied.first_difference;
  const double seconds = now() - start - context.timeline.spent(Work::build) - context.timeline.spent(Work::reference);
  investigate(context, std::move(attempt), seconds, *failed);
  if (difference && !context.session.memory_damaged)
    result.checks[*difference].notes.push_back(first_difference(context, result.launches));
}

}  // namespace clrun
