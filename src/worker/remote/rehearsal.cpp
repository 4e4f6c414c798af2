#include "worker/remote/rehearsal.hpp"

#include "core/base/files.hpp"
#include "job/cases.hpp"
#include "job/compiler_options.hpp"
#include "source/text/defines.hpp"
#include "source/text/handover.hpp"
#include "worker/launch/setup.hpp"
#include "worker/reference/python_function.hpp"

namespace clrun {
namespace {

std::vector<const BuildSpec*> programs_of(const Job& job) {
  std::vector<const BuildSpec*> programs;
  if (job.steps.empty()) programs.push_back(&job.program);
  if (job.captured) programs.push_back(&job.captured->program);
  for (const step::Launch* launch : launches_among(job.steps)) programs.push_back(&launch->program);
  if (const auto* kernels = job.reference ? std::get_if<reference::Kernels>(&job.reference->form) : nullptr) {
    for (const step::Launch* launch : launches_among(kernels->steps)) programs.push_back(&launch->program);
  }
  for (size_t index = 0; index < programs.size(); ++index) {
    for (const BuildSpec& unit : programs[index]->linked) programs.push_back(&unit);
  }
  return programs;
}

/// The results are dropped: it is the look-ups on the way that count. False if the search for headers may have missed
/// one.
bool rehearse_builds(const Job& job, const Constants& params) {
  bool is_complete = true;
  Disk& disk = job.file->disk;
  for (const BuildSpec* program : programs_of(job)) {
    for (const Path& source : program->sources) path_from_root(source.path, disk);
    if (program->is_compiled() || program->is_empty()) continue;
    try {
      const Source source = assemble_source(*program, define_lines(job, *program, params), {*job.file, {}});
      const Handover handover(source);
      for (const Source::File& file : source.files) disk.real_path(folder_of(file.name));
      is_complete &= source.is_current() && !source.is_incomplete;
    } catch (const Error&) {
      continue;
    }
  }
  return is_complete;
}

void lend_named_files(const Job& job, LendingDisk& lender) {
  // The request has the text of a job, and a function runs at home.
  Strings kept{job.file->path};
  for (const std::shared_ptr<const TextFile>& base : job.bases) kept.push_back(base->path);
  const auto keep_function = [&](const auto& form) {
    if constexpr (requires { form.file; }) kept.push_back(form.file.path);
    // The worker looks at these to tell whether the function has changed.
    if constexpr (std::is_same_v<decltype(form), const reference::Python&>) {
      lender.facts_of(form.file.path);
      request_to_load(form);
    }
  };
  if (job.reference) std::visit(keep_function, job.reference->form);
  lender.lend_digests(kept);
  for (const std::string& file : files_named_by(job)) {
    if (!contains(kept, file)) lender.lend(file);
  }
}

}  // namespace

Rehearsal::Rehearsal(const Request& request, LendingDisk& lender, Disk& disk) {
  lender.start_case(request.job.path);
  if (request.task == Task::list_devices) return;
  const auto case_in = [](const Job& written, const Settings& settings) {
    const Case chosen = case_of(written, overrides_from(written, settings));
    return std::pair(chosen.of(written), chosen);
  };
  job = case_in(parse_job(job_input_of(request, disk)), request.options.set).first;

  const Against& against = request.options.against;
  try {
    if (against.kind == "git") revision = std::make_shared<Revision>(folder_of(job.file->path), against.value, disk);
  } catch (const Error& error) {
    trouble_with_revision = error;
  }
  std::vector<JobInput> inputs{job_input_of(request, lender)};
  if (against.kind == "options")
    append(inputs.emplace_back(job_input_of(request, lender)).compiler_words, compiler_words_in(against.value));
  // The reference of a tuning is the job as it is written.
  std::vector<Settings> settings{request.options.set};
  if (!request.origin.tuned.empty()) settings.push_back(untuned_settings(request));

  for (const JobInput& input : inputs) {
    const Job written = parse_job(input);
    for (const Settings& each : settings) {
      const auto [own, chosen] = case_in(written, each);
      lend_named_files(own, lender);
      may_lack_headers |= !rehearse_builds(own, chosen.params);
      if (!revision) continue;
      try {
        other_keys_at(*revision, written);
        rehearse_builds(job_at(revision, own, chosen.overrides), chosen.params);
      } catch (const Error&) {
        continue;
      }
    }
  }
}

}  // namespace clrun
