#include "capture/accept.hpp"

#include <algorithm>

#include "capture/job_edits.hpp"
#include "capture/program_keys.hpp"
#include "capture/pruning.hpp"
#include "capture/rules_file.hpp"
#include "core/base/limits.hpp"
#include "core/base/scratch.hpp"
#include "engine/planned_case.hpp"
#include "job/read/reader.hpp"
#include "source/text/code_digest.hpp"

namespace clrun {
namespace {

std::string change_text(const CheckResult& check) {
  std::string text =
      fmt::format("{} changes in {} of {}", check.subjects[0], check.wrong, counted(check.compared, "value"));
  if (check.mismatches.empty()) return text;
  const Mismatch& first = check.mismatches[0];
  return fmt::format("{}, such as {} from {} to {}", text, first.element, first.wanted, first.got);
}

/// Those that differ from what is stored, if only within their tolerance, and in words those that fail.
std::pair<Strings, Strings> changed_buffers(const Job& job, const Result& result) {
  Strings names;
  Strings failures;
  const reference::Files* files = stored_results_of(job);
  for (const CheckResult& check : result.checks) {
    const bool is_stored = files != nullptr && check.subjects.size() == 1 &&
                           find_named(files->stored, check.subjects[0]) != nullptr &&
                           check.that.find("reference.") != std::string::npos;
    if (!check.passed && !is_stored) refuse("{} is no comparison with stored results", check.that);
    if (check.unwritten > 0) refuse("the kernel no longer writes all of {}", join(check.subjects));
    if (is_stored && (!check.passed || check.largest_error > 0)) add_once(names, check.subjects[0]);
    if (!check.passed) failures.push_back(change_text(check));
  }
  return {names, failures};
}

/// The kernel that has given the new results takes the place of the captured one.
void renew_captured(const Job& job, JobEdits& edits, CaptureStore& store) {
  JsonValue captured = edits.at({"captured"});
  if (captured.is_null() || job.captured->stands_in || is_as_captured(job)) return;
  const step::Launch& launch = *launches_among(job.steps).at(0);
  for (const std::string& key : keys::program) captured.erase(key);
  edits.set({"captured"}, captured);
  if (launch.program.is_compiled()) return;

  spool::Launch named;
  named.kernel = launch.kernel;
  const KeptProgram program{KeptProgram::Form::sources, keep_sources(launch.program, job.file->path), {}, ""};
  captured.update(differences(store_as_captured(program, named, store), edits.at({})));
  edits.set({"captured"}, captured);
}

class Acceptor {
 public:
  Acceptor(const Options& options, Runner& runner) : options_(options), runner_(runner) {}

  void accept(const LoadedJob& loaded, const Result& result) {
    try {
      if (result.status != Status::failed) refuse("only other results can be, and it has none");
      if (!result.allowances.empty()) {
        accept_findings(*loaded.job, result);
      } else if (!result.message.empty()) {
        refuse("it fails for another cause than its results");
      }
      if (!std::ranges::all_of(result.checks, &CheckResult::passed)) accept_results(loaded, result);
    } catch (const Error& error) {
      add_once(acceptance_.said, fmt::format("not accepted  {}: {}", loaded.path, error.what()));
    }
  }

  Acceptance finish() && {
    for (const auto& [folder, entries] : replaced_) remove_unused(folder, entries);
    return std::move(acceptance_);
  }

 private:
  void note(const std::string& job, const std::string& change) {
    acceptance_.said.push_back(fmt::format("accepted  {}: {}", job, change));
    acceptance_.has_changed_any = true;
  }

  void accept_findings(const Job& job, const Result& result) {
    if (!is_as_captured(job))
      refuse("the sanitizer has findings, and the kernel is not as it was captured; mend it, or allow them by hand");
    for (const std::string& rule : result.allowances) {
      if (add_rule(folder_of(job.file->path), rule, "found in the kernel as it was captured"))
        note(path_from(folder_of(job.file->path), rules_name), rule);
    }
  }

  /// Runs it again, and returns the file that each buffer is saved to.
  Settings save(const LoadedJob& loaded, const Strings& buffers, const std::string& folder) {
    const std::vector<Case> cases = cases_of(*loaded.job, loaded.job->sweep, loaded.fixed);
    if (cases.size() != 1) refuse("it has {}, and stores the results of one", counted(cases.size(), "case"));
    Request request = plan_case(loaded, cases[0], options_).full_request();
    request.options.sanitize = Sanitize::none;
    request.wanted = {.details = false};
    for (const std::string& name : buffers) request.wanted.save.push_back({name, path_in(folder, name + ".npy")});
    const CaseOutcome outcome = runner_.ask(request).outcome;
    if (!outcome.message.empty()) refuse("{}", outcome.message);
    return request.wanted.save;
  }

  void accept_results(const LoadedJob& loaded, const Result& result) {
    const Job& job = *loaded.job;
    const auto [buffers, failures] = changed_buffers(job, result);
    JobEdits edits(loaded.path);
    const Strings earlier = entries_named_in(edits.text());
    const std::string folder = real_path(folder_of(loaded.path));
    CaptureStore store(folder, UINT64_MAX);
    const ScratchFolder scratch;
    for (const std::string& name : buffers) {
      if (edits.at({"reference", "files", name}).is_null())
        refuse("the file for {} is named in a job that it extends", name);
    }
    for (const auto& [name, file] : save(loaded, buffers, scratch.make()))
      edits.set({"reference", "files", name}, store.add_npy("", read_file(file, limits::buffer_bytes)));
    renew_captured(job, edits, store);
    edits.save();
    if (job.captured) append(replaced_[folder], earlier);
    note(loaded.path, join(failures, "; "));
  }

  const Options& options_;
  Runner& runner_;
  Acceptance acceptance_;
  std::map<std::string, Strings> replaced_;  ///< The entries that some job has named, by their folder.
};

}  // namespace

Acceptance accept_changes(const std::vector<LoadedJob>& jobs, const Report& report, const Options& options,
                          Runner& runner) {
  Acceptor acceptor(options, runner);
  for (const Result& result : report.results) {
    const auto loaded = std::ranges::find(jobs, result.job, &LoadedJob::path);
    if (result.is_failure() && loaded->job) acceptor.accept(*loaded, result);
  }
  return std::move(acceptor).finish();
}

}  // namespace clrun
