#pragma once

#include "modes/plan.hpp"
#include "pool/pool.hpp"
#include "report/console.hpp"

namespace clrun {

/// What every mode works with. A mode makes cases, has the pool run them, and leaves its results in the report.
struct Command {
  const Options& options;
  Pool& pool;
  Terminal& terminal;
  Console console;
  Report report;

  /// The --device values to run on: each device's index for "all", else the one that was given.
  Strings devices();
  /// Shows a final result and adds it to the report. Finding no device ends the command.
  void accept(Result result, bool among_others);
  /// Writes the report to the files and the stream that were asked for.
  void publish() const;
};

/// How many workers a command line wants on one machine.
size_t workers_wanted(const Options& options);

/// Carries out a command line, writes its reports and returns its exit code.
int run_command(const Options& options, Executor& executor);

// The modes.
void run_suite(Command& command, const std::vector<LoadedJob>& jobs);
void run_fuzz(Command& command, const std::vector<LoadedJob>& jobs);
void run_tune(Command& command, const std::vector<LoadedJob>& jobs);
void run_watch(Command& command, const std::vector<LoadedJob>& jobs);
void list_cases(Command& command, const std::vector<LoadedJob>& jobs);
void merge_reports(Command& command);
/// A job for a kernel, from its signature.
std::string draft_job(Command& command);
std::string_view job_schema();

}  // namespace clrun
