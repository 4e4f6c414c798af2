#include "cli/python/calls.hpp"

#include <algorithm>
#include <system_error>

#include "cli/console.hpp"
#include "cli/outputs.hpp"
#include "cli/python/python_caller.hpp"
#include "cli/run_command.hpp"
#include "core/base/interrupt.hpp"
#include "core/platform/channel.hpp"
#include "core/platform/streams.hpp"
#include "core/protocol/json_value.hpp"
#include "core/protocol/printable.hpp"
#include "engine/runner.hpp"
#include "engine/verdict.hpp"
#include "engine/workers/local_executor.hpp"
#include "report/formats.hpp"

namespace clrun {
namespace {

std::shared_ptr<const TextFile> job_in(const JsonValue& job, Disk& disk) {
  std::vector<Provenance> parts;
  for (const JsonValue& part : job.at("parts")) parts.push_back({part[0], part[1], {part[2], part[3], part[4]}});
  return std::make_shared<const TextFile>(job.at("path"), job.at("text"), disk, std::move(parts));
}

/// One word for all cases. It is "passed" only if something has passed, and the rest was skipped.
Status status_of_all(const Report& report) {
  const int code = exit_code_of(report);
  for (const Result& result : report.results) {
    const bool decides = code == 0 ? result.status == Status::ran : exit_code_of(result.status) == code;
    if (decides) return result.status;
  }
  return std::ranges::count(report.results, Status::passed, &Result::status) > 0 ? Status::passed : Status::skipped;
}

class CallServer {
 public:
  explicit CallServer(std::function<Command(const Strings&)> command_of) : command_of_(std::move(command_of)) {}

  void serve() {
    while (const std::optional<Message> message = receive_message(channel_)) {
      const JsonValue call = JsonValue::parse(message->bytes);
      caller_.receive_files(call.at("files"));
      const JsonValue answer = answer_to(call);
      caller_.end_call();
      send_message(channel_, json_line(answer));
    }
  }

 private:
  JsonValue answer_to(const JsonValue& call) {
    std::string text;
    Report report;
    Status status = Status::error;
    try {
      run(command_in(call), text, report);
      status = status_of_all(report);
    } catch (const Error& error) {
      status = error.status();
      text += printable(error.what());
    } catch (const std::system_error& error) {
      text += printable(error.what());
    }
    return {{"status", name_of(status)}, {"text", text}, {"report", report_json(report)}};
  }

  Command command_in(const JsonValue& call) {
    // Most calls have the words of the last, and to set up the parser would be a tenth of their time.
    if (const Strings words = call.at("words"); !parsed_ || words != parsed_->first)
      parsed_ = {words, command_of_(words)};
    Command command = parsed_->second;
    if (command.action != Action::run || command.mode == Mode::dry_run || command.accepts || command.json ||
        !command.program.empty() || !command.wanted.view.buffer.empty())
      refuse("a call only runs jobs; the clrun command does the rest");
    if (call.contains("job")) {
      if (!command.paths.empty()) refuse("{} is no option", command.paths[0]);
      command.given_job = job_in(call["job"], caller_);
      command.wanted.hands_back = command.mode == Mode::suite || command.mode == Mode::tune;
    }
    // Files may have been edited since the last call.
    command.origin.round = ++calls_;
    return command;
  }

  void run(const Command& command, std::string& text, Report& report) {
    std::optional<LocalExecutor> several;
    if (const size_t workers = workers_wanted(command); workers > 1) several.emplace(workers, command.hosts, &caller_);
    if (!executor_ || executor_->hosts() != command.hosts) executor_.emplace(1, command.hosts, &caller_);
    Console console(command, &text);
    Runner runner(several ? *several : *executor_, console);
    prepare_outputs(command);
    const std::vector<LoadedJob> jobs = runner.load(command);
    require_outputs_apart(command, jobs);
    // Python says nothing during a call, so news is its end.
    RunEnd end = runner.run(command, jobs, [&] { return await_readable({&channel_}, 0); });
    if (end.report.interrupted) throw Interrupted{};
    report = std::move(end.report);
    if (!end.error || !report.results.empty()) publish(command, report);
    if (end.error) throw Error(*end.error);
  }

  std::function<Command(const Strings&)> command_of_;
  std::optional<std::pair<Strings, Command>> parsed_;
  Descriptor channel_ = take_standard_input();
  PythonCaller caller_{channel_};
  std::optional<LocalExecutor> executor_;
  uint64_t calls_ = 0;
};

}  // namespace

void serve_calls(const std::function<Command(const Strings& words)>& command_of) {
  try {
    CallServer(command_of).serve();
  } catch (const Interrupted&) {
    // Nobody waits for an answer.
  }
}

}  // namespace clrun
