#include "modes/command.hpp"

#include <cerrno>
#include <cstdio>
#include <cstring>

#include "base/files.hpp"
#include "base/interrupt.hpp"
#include "base/parallel.hpp"
#include "modes/verdicts.hpp"
#include "platform/signals.hpp"
#include "platform/streams.hpp"
#include "protocol/encoding.hpp"
#include "report/formats.hpp"
#include "report/words.hpp"

namespace clrun {
namespace {

void print(std::string_view text) {
  if (std::fwrite(text.data(), 1, text.size(), stdout) != text.size() || std::fflush(stdout) != 0)
    raise(Status::error, "cannot write to standard output: {}", std::strerror(errno));
}

std::vector<DeviceInfo> ask_devices(Pool& pool, const std::string& selector) {
  Request request;
  request.task = Task::list_devices;
  const Reply reply = pool.ask(request);
  if (!reply.result.is_good()) throw Error(reply.result.status, reply.result.message);
  return require_devices(reply.devices, selector);
}

void require_safe_outputs(const Options& options, const std::vector<LoadedJob>& jobs) {
  Strings outputs = options.reports;
  if (!options.t4.empty()) outputs.push_back(options.t4);
  for (const std::string& output : outputs) {
    require_report_path(output);
    for (const LoadedJob& loaded : jobs) {
      for (const std::string& file : loaded.job ? files_named_by(*loaded.job) : Strings{loaded.path}) {
        if (same_file(file, output)) refuse("{} belongs to a job, and a report is never written over that", output);
      }
    }
  }
}

void run_mode_with_report(Command& command) {
  const Options& options = command.options;
  const std::vector<LoadedJob> jobs = options.mode == Mode::merge ? std::vector<LoadedJob>() : load_jobs(options);
  require_safe_outputs(options, jobs);
  switch (options.mode) {
    case Mode::merge: return merge_reports(command);
    case Mode::watch: return run_watch(command, jobs);
    case Mode::dry_run: return list_cases(command, jobs);
    case Mode::fuzz: return run_fuzz(command, jobs);
    case Mode::tune: return run_tune(command, jobs);
    default: return run_suite(command, jobs);
  }
}

/// Whatever ends a mode early, the results so far are reported.
int run_and_report(Command& command) {
  std::optional<Error> ending;
  try {
    run_mode_with_report(command);
  } catch (const Interrupted&) {
    command.report.interrupted = true;
    command.terminal.line(command.terminal.paint(Style::bad, interruption_text(command.report)));
  } catch (const Error& error) {
    if (command.report.results.empty()) throw;
    ending = error;
  }
  command.publish();
  if (ending) throw Error(*ending);
  return exit_code_of(command.report);
}

int run_mode(Command& command) {
  const Options& options = command.options;
  if (options.mode == Mode::schema) {
    print(job_schema());
  } else if (options.mode == Mode::init) {
    print(draft_job(command));
  } else if (options.mode == Mode::list_devices) {
    const std::vector<DeviceInfo> devices = ask_devices(command.pool, "all");
    command.console.show(devices);
    if (options.json) print(devices_json(devices));
  } else {
    return run_and_report(command);
  }
  return 0;
}

}  // namespace

Strings Command::devices() {
  // Under Oclgrind there is one device, whatever was asked for.
  if (options.run.sanitize) return {""};
  if (lowercase(options.device) != "all") return {options.device};
  Strings indices;
  for (const DeviceInfo& device : ask_devices(pool, "all")) indices.push_back(std::to_string(device.index));
  return indices;
}

void Command::accept(Result result, bool among_others) {
  if (result.is_good() || result.status == Status::no_device) result.command.clear();
  const Result& kept = report.results.emplace_back(std::move(result));
  if (kept.status == Status::no_device) throw Error(kept.status, kept.message);
  console.show(kept, among_others);
  if (!under_github_actions()) return;
  for (const std::string& annotation : github_annotations(kept))
    (void)std::fputs((annotation + "\n").c_str(), options.json ? stderr : stdout);
}

void Command::publish() const {
  // One that cannot be written does not stop the others.
  Strings problems;
  const auto attempt = [&](const auto& write) {
    try {
      write();
    } catch (const Error& error) {
      problems.emplace_back(error.what());
    }
  };
  for (const std::string& path : options.reports) attempt([&] { write_report(path, report); });
  if (options.json) attempt([&] { print(report_json(report)); });
  if (!problems.empty()) raise(Status::error, "{}", join(problems, "\nclrun: "));
}

size_t workers_wanted(const Options& options) {
  if (options.workers > 0) return options.workers;
  // A variant that is built waits until no other is being built. Spare workers keep a few cores busy meanwhile.
  if (options.mode == Mode::tune) return std::max(thread_count(), std::min<size_t>(2 * thread_count(), 8));
  return options.mode == Mode::fuzz ? thread_count() : 1;
}

int run_command(const Options& options, Executor& executor) {
  occupy_standard_streams();
  catch_interrupts([] { stop_is_wanted = true; });
  Terminal terminal(options.json);
  Pool pool(executor);
  Command command{options, pool, terminal, Console(terminal, options.run.verbose), {}};
  int code = 0;
  try {
    code = run_mode(command);
  } catch (const Error& error) {
    terminal.clear_progress();
    const std::string message = under_github_actions() ? without_workflow_commands(error.what()) : error.what();
    (void)std::fputs(fmt::format("clrun: {}\n", message).c_str(), stderr);
    code = exit_code_of(error.status());
  } catch (const std::system_error& error) {
    (void)std::fputs(fmt::format("clrun: {}\n", error.what()).c_str(), stderr);
    code = exit_code_of(Status::error);
  } catch (const Interrupted&) {
    // Only the exit code is left to say so.
  }
  return interrupting_signal() != 0 ? 128 + interrupting_signal() : code;
}

}  // namespace clrun
