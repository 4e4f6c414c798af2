#include "cli/run_command.hpp"

#include <algorithm>
#include <cstdio>
#include <system_error>

#include "cli/capture_command.hpp"
#include "cli/init/init.hpp"
#include "cli/outputs.hpp"
#include "cli/watch.hpp"
#include "core/base/interrupt.hpp"
#include "core/base/parallel.hpp"
#include "core/platform/signals.hpp"
#include "core/platform/streams.hpp"
#include "engine/verdict.hpp"
#include "job/schema.hpp"
#include "report/formats.hpp"
#include "report/words.hpp"

namespace clrun {
namespace {

/// Signals are the whole process's, and so is the one runner that they stop.
std::atomic<Runner*> runner_to_stop = nullptr;

void on_interrupt() {
  if (Runner* runner = runner_to_stop) runner->stop();
}

RunEnd load_and_run(const Command& command, Runner& runner, Console& console) {
  try {
    const std::vector<LoadedJob> jobs = runner.load(command);
    require_outputs_apart(command, jobs);
    if (!command.program.empty()) return run_with_program(command, jobs, runner, console, on_interrupt);
    if (command.accepts) return run_and_accept(command, jobs, runner, console);
    return command.action == Action::watch ? watch_jobs(command, jobs, runner, console) : runner.run(command, jobs);
  } catch (const Interrupted&) {
    RunEnd nothing;
    nothing.report.interrupted = true;
    return nothing;
  }
}

/// Whatever ends the work early, the results so far are reported.
int run_and_report(const Command& command, Runner& runner, Console& console) {
  prepare_outputs(command);
  const RunEnd outcome = load_and_run(command, runner, console);
  if (outcome.report.interrupted) console.say(Style::bad, interruption_text(outcome.report));
  if (!outcome.error || !outcome.report.results.empty()) publish(command, outcome.report);
  if (outcome.error) throw Error(*outcome.error);
  const bool is_only_listed =
      command.mode == Mode::dry_run && std::ranges::all_of(outcome.report.results, &Result::is_good);
  return is_only_listed ? 0 : exit_code_of(outcome.report);
}

int carry_out(const Command& command, Runner& runner, Console& console) {
  switch (command.action) {
    case Action::run:
    case Action::watch: return run_and_report(command, runner, console);
    case Action::capture: return run_capture(command.capture, runner, on_interrupt);
    case Action::schema: print(job_schema()); break;
    case Action::init: print(draft_job(command, runner)); break;
    case Action::list_devices:
      const std::vector<DeviceInfo> devices = runner.devices(command.hosts);
      console.show(devices);
      if (command.json) print(devices_json(devices));
  }
  return 0;
}

int complain(Status status, const std::string& message) {
  write_to(Stream::errors,
           fmt::format("clrun: {}\n", under_github_actions() ? without_workflow_commands(message) : message));
  return exit_code_of(status);
}

}  // namespace

size_t workers_wanted(const Command& command) {
  if (command.workers > 0) return command.workers;
  const bool searches = command.mode == Mode::tune || command.mode == Mode::fuzz || command.mode == Mode::mutate;
  // The cores here say nothing about those of a host, which may be a small board.
  if (!command.hosts.empty()) return searches ? 4 : 1;
  // A worker whose variant is ready to be timed waits for all builds to end. Spare workers keep the cores busy.
  if (command.mode == Mode::tune) return std::max(thread_count(), std::min<size_t>(2 * thread_count(), 8));
  if (command.action == Action::capture) return std::min<size_t>(thread_count(), 4);
  return searches ? thread_count() : 1;
}

int run_command(const Command& command, Executor& executor) {
  prepare_standard_streams();
  // A program that is captured gets the signals, and has the terminal to itself.
  const bool captures = command.action == Action::capture;
  Console console(command);
  Observer nobody;
  Runner runner(executor, captures ? nobody : console);
  runner_to_stop = &runner;
  if (!captures) catch_interrupts(on_interrupt);
  int code = 0;
  try {
    code = carry_out(command, runner, console);
  } catch (const Error& error) {
    code = complain(error.status(), error.what());
  } catch (const std::system_error& error) {
    code = complain(Status::error, error.what());
  } catch (const Interrupted&) {
    // Only the exit code is left to say so.
  }
  runner_to_stop = nullptr;
  return interrupting_signal() != 0 ? 128 + interrupting_signal() : code;
}

}  // namespace clrun
