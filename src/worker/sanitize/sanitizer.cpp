#include "worker/sanitize/sanitizer.hpp"

#include <algorithm>

#include "core/base/environment.hpp"
#include "core/platform/process.hpp"
#include "core/platform/streams.hpp"
#include "worker/sanitize/false_findings.hpp"
#include "worker/sanitize/findings.hpp"

namespace clrun {
namespace {

/// One race can give a message for every work-item.
constexpr size_t most_messages = 100'000;

/// Oclgrind says why it cannot make a kernel only on standard error, so it is asked again.
std::vector<OclgrindMessage> refusal_of_latest_kernel(const Launcher& launcher) {
  const auto make_again = [&] {
    for (const std::shared_ptr<UserProgram>& program : launcher.builder.programs) {
      try {
        program->kernel(launcher.latest_kernel);
      } catch (const std::exception&) {
        continue;
      }
    }
  };
  return parse_oclgrind_log(errors_during(make_again)).messages;
}

std::string plug_in_of(const OclgrindMessage& failure) {
  if (failure.failed_in.find("Uninitialized") != std::string::npos) return plug_ins::uninitialised;
  return failure.failed_in.find("RaceDetector") != std::string::npos ? plug_ins::races : "";
}

/// A build error with a line that names the lack, if its log points to one.
std::optional<Error> with_lack_named(const Error& error) {
  const auto message_of = [](const Finding& finding) {
    return lowercase(split(finding.text, '\n')[0].substr(finding.text.find("error: ")));
  };
  const std::string log = error.status() == Status::build_error ? join(error.findings(), "\n", message_of) : "";
  for (const auto& [sign, lack] : {std::pair{"sub_group", "sub-groups"},
                                   {"subgroup", "sub-groups"},
                                   {"half' is not allowed", "half arithmetic"}}) {
    if (log.find(sign) != std::string::npos)
      return error.followed_by(fmt::format("this was built for Oclgrind, which lacks {}", lack));
  }
  return std::nullopt;
}

}  // namespace

void prepare_sanitizer(const Strings& plug_ins_left_out) {
  set_variable("OCLGRIND_LOG", oclgrind_log_path());
  set_variable("OCLGRIND_DATA_RACES", contains(plug_ins_left_out, plug_ins::races) ? "0" : "1");
  set_variable("OCLGRIND_UNINITIALIZED", contains(plug_ins_left_out, plug_ins::uninitialised) ? "0" : "1");
  set_variable("OCLGRIND_MAX_ERRORS", std::to_string(most_messages));
  // It only allocates what is used, so the limits are as high as any job could need. It reads them as 32-bit numbers.
  for (const char* size : {"OCLGRIND_GLOBAL_MEM_SIZE", "OCLGRIND_CONSTANT_MEM_SIZE", "OCLGRIND_LOCAL_MEM_SIZE"}) {
    if (environment(size).empty()) set_variable(size, std::to_string(UINT32_MAX));
  }
}

std::optional<Error> sanitizers_objection(const Setup& setup, const Strings& plug_ins_left_out, CheckedRun& attempt,
                                          CaseOutcome& outcome) {
  if (!setup.session.device.info().is_oclgrind())
    return Error(Status::error, "--sanitize could not start Oclgrind, so nothing was sanitized");
  for (const std::string& plug_in : plug_ins_left_out)
    outcome.warnings.push_back(
        fmt::format("{} were not looked for, since that part of Oclgrind gave up on this job", plug_in));
  OclgrindLog log = read_oclgrind_log();
  std::vector<OclgrindMessage>& messages = log.messages;
  if (attempt.failure)
    std::ranges::move(refusal_of_latest_kernel(attempt.execution.launcher), std::back_inserter(messages));
  if (messages.empty()) return attempt.failure ? with_lack_named(as_error(attempt.failure)) : std::nullopt;

  const FindingWriter writer(setup, attempt.execution);
  for (const OclgrindMessage& message : messages) {
    if (message.failed_in.empty()) continue;
    outcome.plug_in_that_gave_up = plug_in_of(message);
    return writer.lack(message);
  }
  drop_false_findings(setup, attempt.execution, writer, messages);
  outcome.accepted_findings =
      std::erase_if(messages, [&](const OclgrindMessage& message) { return writer.is_allowed(message); });
  if (outcome.accepted_findings > 0)
    outcome.warnings.push_back(fmt::format(R"({} of Oclgrind's accepted, by the job's "allow")",
                                           counted(outcome.accepted_findings, "finding")));
  if (!messages.empty()) return writer.merged(messages);
  if (!log.is_cut_short) return std::nullopt;
  return Error(Status::error, fmt::format("Oclgrind stopped after {} findings that are allowed or harmless, and may "
                                          "have missed others; try a smaller size",
                                          most_messages));
}

}  // namespace clrun
