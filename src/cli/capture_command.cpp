#include "cli/capture_command.hpp"

#include <cstdio>
#include <system_error>

#include "capture/accept.hpp"
#include "capture/first_replay.hpp"
#include "capture/rerun.hpp"
#include "cli/capture_account.hpp"
#include "core/platform/signals.hpp"
#include "core/platform/streams.hpp"
#include "engine/verdict.hpp"

namespace clrun {
namespace {

void tell(const std::string& text) { write_to(Stream::errors, text + "\n"); }

/// Large kernels take minutes to build.
void tell_of_wait() {
  if (is_terminal(Stream::errors)) tell("clrun: the program has ended; trying its launches");
}

Options without_program(Options options) {
  options.program.clear();
  return options;
}

}  // namespace

int run_capture(const CaptureSettings& settings, Runner& runner, void (*on_signal)()) {
  std::optional<ForegroundProcess> process;
  try {
    const Capture captured = capture(settings, runner, process, on_signal, tell_of_wait);
    const Strings remarks = replay_first(settings.folder, captured.jobs(), runner, settings.uses_cache);
    tell(account_of(captured, settings, settings.folder, remarks));
  } catch (const std::system_error& error) {
    tell(fmt::format("clrun: {}", error.what()));
    // As a shell does.
    if (!process) return error.code() == std::errc::no_such_file_or_directory ? 127 : 126;
  }
  return process->end_alike();
}

RunEnd run_with_program(const Command& command, const std::vector<LoadedJob>& jobs, Runner& runner, Console& console,
                        void (*on_signal)()) {
  const Rerun rerun(jobs);
  CaptureSettings settings = command.capture;
  settings.folder = rerun.new_folder();
  settings.earlier_folder = rerun.folder();
  settings.is_for_kernels_only = !command.accepts;
  std::optional<ForegroundProcess> process;
  const Capture second = capture(settings, runner, process, on_signal, tell_of_wait);
  catch_interrupts(on_signal);
  const std::string& program = settings.command[0];
  if (second.was_interrupted) raise(Status::error, "{} was interrupted, so no job is run or changed", program);
  if (!second.cause_of_end.empty())
    raise(Status::error, "the capture of {} ended early: {}", program, second.cause_of_end);
  // It may have failed because of the very fault that the jobs can show.
  if (!second.ending.is_success)
    console.on_warning(fmt::format("clrun: {} has ended with {}", program, second.ending.cause));
  if (second.kernels.empty()) raise(Status::error, "{}", silence_text(second));

  if (second.jobs().empty())
    refuse("{} has launched no kernel whose name has {}", program, join(settings.filters, " or "));

  RunEnd end = runner.run(command, rerun.with_new_kernels(second, command));
  if (end.error || end.report.interrupted) return end;
  if (!second.ending.is_success && (command.accepts || exit_code_of(end.report) == 0))
    end.error = Error(Status::error,
                      fmt::format("{} has failed{}", program, command.accepts ? ", so nothing is accepted" : ""));
  if (const Strings kernels = rerun.untested_kernels(second);
      !kernels.empty() && !command.accepts && !is_file(command.paths.at(0)))
    console.on_warning(fmt::format("clrun: no job tests {}; --accept captures the program anew", join(kernels)));
  if (!command.accepts && exit_code_of(end.report) != 0)
    console.on_warning("clrun: if the changes are meant, add --accept");
  if (end.error || !command.accepts) return end;

  const Strings removed = rerun.replace(second, settings.filters);
  const Strings remarks = replay_first(rerun.folder(), second.jobs(), runner, settings.uses_cache);
  console.say(Style::bold, "\naccepted: a new capture has taken the place of the old" +
                               (removed.empty() ? "" : "; it has no job for " + join(removed)));
  tell(account_of(second, settings, rerun.folder(), remarks) + "\n");
  const Options options = without_program(command);
  return runner.run(options, runner.load(options));
}

RunEnd run_and_accept(const Command& command, const std::vector<LoadedJob>& jobs, Runner& runner, Console& console) {
  RunEnd end = runner.run(command, jobs);
  if (end.error || end.report.interrupted) return end;
  const Acceptance acceptance = accept_changes(jobs, end.report, command, runner);
  console.say(Style::bold,
              acceptance.said.empty() ? "\nthere is nothing to accept" : "\n" + join(acceptance.said, "\n") + "\n");
  return acceptance.has_changed_any ? runner.run(command, runner.load(command)) : end;
}

}  // namespace clrun
