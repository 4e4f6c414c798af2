#include "capture/job_writer.hpp"

#include <algorithm>
#include <cmath>

#include "capture/launch_keys.hpp"
#include "capture/program_keys.hpp"
#include "job/compiler_options.hpp"
#include "source/text/spirv.hpp"

namespace clrun {
namespace {

void require_fresh_variables(const KeptProgram& program, const spool::Launch& launch) {
  // A text may only seem to have variables, and a driver may count constants among them, or not say.
  const auto has_variables = [&](const KeptSource& source) {
    if (program.form == KeptProgram::Form::spirv) return spirv_has_variables(source.text);
    return (source.may_keep_state || program.form == KeptProgram::Form::binary) &&
           (launch.has_variables || language_version_in(source.words) >= 200);
  };
  if (!launch.is_first_of_program && std::ranges::any_of(program.sources, has_variables))
    refuse("its program {} variables of its own, which an earlier launch may have changed",
           program.form == KeptProgram::Form::binary ? "may have" : "has");
}

}  // namespace

std::string job_name(uint64_t number, const std::string& kernel) {
  return fmt::format("{:04}_{}.json", number, file_name_for(std::string(as_written(kernel))));
}

JsonValue JobWriter::members_for(const spool::LaunchFile& file, CapturedJob& job) {
  const spool::Launch& launch = file.launch();
  const bool has_finished = file.marks().is_filled[spool::LaunchFile::after] != 0;
  if (!launch.obstacle.empty()) refuse("{}", launch.obstacle);
  if (file.marks().fate == spool::LaunchFile::unreadable) refuse("the driver would not copy its memory");
  const std::shared_ptr<const KeptProgram> program = programs_.find(launch.program);
  if (!program->obstacle.empty()) refuse("{}", program->obstacle);
  require_fresh_variables(*program, launch);

  JsonValue members = store_program(*program, launch, folder_);
  const KernelTypes& types = describer_.types_of(members, launch);
  if (program->form == KeptProgram::Form::binary)
    job.warnings.push_back(
        fmt::format("{} came as a binary, so it has no source and replays only on this driver", launch.kernel));
  if (types.parameters.size() != launch.arguments.size() || !types.warning.empty()) {
    job.warnings.push_back(fmt::format("the types of {} are not known, so its buffers are bytes{}{}", launch.kernel,
                                       types.warning.empty() ? "" : ": ", types.warning));
  }
  const LaunchKeys keys =
      store_launch(file, has_finished, types.parameters, fmt::format("data/{:04}", launch.number), folder_);
  members.update(keys.members);
  if (const double patience = std::ceil(4 * types.build_seconds); patience > Request().timeouts.step)
    members["timeout"] = static_cast<uint64_t>(patience);

  if (keys.results.empty()) {
    job.state = has_finished ? CapturedJob::State::refused : CapturedJob::State::unfinished;
    job.reason = has_finished ? "it has no buffer to write, so there are no results to compare with"
                              : "it did not finish in the program, so there are no results to compare with";
  } else {
    members["reference"]["files"] = keys.results;
    if (!keys.changes_any)
      members["incomplete"] = "it changed no buffer in the program, so a kernel that did nothing would pass";
  }
  return members;
}

CapturedJob JobWriter::write(const spool::LaunchFile& file) {
  const spool::Launch& launch = file.launch();
  CapturedJob job{job_name(launch.number, launch.kernel), launch.kernel_key, CapturedJob::State::whole, "", {}};
  const std::string where = launch.device.empty() ? "" : ", on " + launch.device;
  JsonValue members{{"description", fmt::format("Launch {} of {}{}", launch.number, program_, where)}};
  try {
    try {
      members.update(members_for(file, job));
    } catch (const Error& error) {
      if (error.status() != Status::invalid) throw;
      folder_.roll_back();
      job.state = CapturedJob::State::refused;
      job.reason = fmt::format("it could not be captured: {}", error.what());
    }
    if (!job.reason.empty()) members["incomplete"] = job.reason;
    folder_.add_job(job.name, job_text(members) + "\n");
  } catch (...) {
    folder_.roll_back();
    throw;
  }
  return job;
}

}  // namespace clrun
