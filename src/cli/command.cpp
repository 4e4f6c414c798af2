#include "cli/command.hpp"

#include <algorithm>
#include <cstdio>
#include <system_error>

#include "core/base/interrupt.hpp"
#include "core/base/parallel.hpp"
#include "cli/capture_command.hpp"
#include "cli/init/init.hpp"
#include "cli/outputs.hpp"
#include "cli/watch.hpp"
#include "job/schema.hpp"
#include "core/platform/signals.hpp"
#include "core/platform/streams.hpp"
#include "core/protocol/encoding.hpp"
#include "report/formats.hpp"
#include "report/words.hpp"

namespace clrun {
namespace {

RunEnd load_and_run(const Options& options, Pool& pool, Console& console) {
  try {
    const std::vector<LoadedJob> jobs = options.mode == Mode::merge ? std::vector<LoadedJob>() : load_jobs(options);
    require_outputs_apart(options, jobs);
    return options.mode == Mode::watch ? watch_jobs(options, jobs, pool, console)
                                       : run_jobs(options, jobs, pool, console);
  } catch (const Interrupted&) {
    RunEnd nothing;
    nothing.report.interrupted = true;
    return nothing;
  }
}

/// Whatever ends the work early, the results so far are reported.
int run_and_report(const Options& options, Pool& pool, Console& console) {
  prepare_outputs(options);
  const RunEnd outcome = load_and_run(options, pool, console);
  if (outcome.report.interrupted) console.say(Style::bad, interruption_text(outcome.report));
  if (!outcome.error || !outcome.report.results.empty()) publish(options, outcome.report);
  if (outcome.error) throw Error(*outcome.error);
  const bool is_only_listed =
      options.mode == Mode::dry_run && std::ranges::all_of(outcome.report.results, &Result::is_good);
  return is_only_listed ? 0 : exit_code_of(outcome.report);
}

int carry_out(const Options& options, Pool& pool) {
  if (options.mode == Mode::capture) return run_capture(options, pool);
  Console console(options);
  pool.on_warning = [&](const std::string& warning) { console.warn_at_once(warning); };
  pool.on_build = [&](const std::string& activity, double seconds) { console.show_build(activity, seconds); };
  if (options.mode == Mode::schema) {
    print(job_schema());
  } else if (options.mode == Mode::init) {
    print(draft_job(options, pool));
  } else if (options.mode == Mode::list_devices) {
    const std::vector<DeviceInfo> devices = find_devices(pool, "all");
    console.show(devices);
    if (options.json) print(devices_json(devices));
  } else {
    return run_and_report(options, pool, console);
  }
  return 0;
}

int complain(Status status, const std::string& message) {
  (void)std::fputs(
      fmt::format("clrun: {}\n", under_github_actions() ? without_workflow_commands(message) : message).c_str(),
      stderr);
  return exit_code_of(status);
}

}  // namespace

size_t workers_wanted(const Options& options) {
  if (options.workers > 0) return options.workers;
  // A worker whose variant is ready to be timed waits for all builds to end. Spare workers keep the cores busy.
  if (options.mode == Mode::tune) return std::max(thread_count(), std::min<size_t>(2 * thread_count(), 8));
  return options.mode == Mode::fuzz || options.mode == Mode::mutate ? thread_count() : 1;
}

int run_command(const Options& options, Executor& executor) {
  occupy_standard_streams();
  // A program that is captured gets the signals.
  if (options.mode != Mode::capture) catch_interrupts([] { stop_is_wanted = true; });
  Pool pool(executor);
  int code = 0;
  try {
    code = carry_out(options, pool);
  } catch (const Error& error) {
    code = complain(error.status(), error.what());
  } catch (const std::system_error& error) {
    code = complain(Status::error, error.what());
  } catch (const Interrupted&) {
    // Only the exit code is left to say so.
  }
  return interrupting_signal() != 0 ? 128 + interrupting_signal() : code;
}

}  // namespace clrun
