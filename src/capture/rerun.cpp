#include "capture/rerun.hpp"

#include <algorithm>
#include <filesystem>
#include <random>

#include "capture/job_edits.hpp"
#include "capture/kernel_builds.hpp"
#include "capture/new_kernel.hpp"
#include "capture/program_keys.hpp"
#include "capture/pruning.hpp"
#include "capture/rules_file.hpp"
#include "core/platform/wildcards.hpp"
#include "engine/stored_entry.hpp"

namespace clrun {
namespace {

namespace fs = std::filesystem;

/// False for a user's job that extends such a one.
bool is_captured(const LoadedJob& loaded) {
  return loaded.job && loaded.job->captured &&
         (loaded.job->bases.empty() || !JobEdits(loaded.path).at({"captured"}).is_null());
}

/// Empty unless it is a captured launch.
std::string kernel_of(const LoadedJob& loaded) {
  return is_captured(loaded) && loaded.job->steps.size() == 1 ? launches_among(loaded.job->steps).at(0)->kernel : "";
}

/// A file of the repository may have been renamed, and the program will tell.
LoadedJob as_far_as_readable(const LoadedJob& loaded) {
  try {
    if (loaded.job || JobEdits(loaded.path).at({"captured"}).is_null()) return loaded;
    const LoadedJob on_copy = load_job(loaded.path, {}, json_line(as_captured(JobEdits(loaded.path).at({}))));
    return on_copy.job ? on_copy : loaded;
  } catch (const Error&) {
    return loaded;
  }
}

/// Its copy would take the file's place unnoticed.
void require_same_files(const JsonValue& job, const JsonValue& now, const std::string& folder) {
  const JsonValue own = job.value("captured", JsonValue::object()).value("own", JsonValue::array());
  for (const JsonValue& file : own) {
    const std::string path = path_from(folder, file);
    if (is_file(path) && std::ranges::count(now["captured"].value("own", JsonValue::array()), file) == 0)
      refuse(
          "the program still builds what was captured, and not {}; build it again, and run this from within the "
          "repository",
          path);
  }
}

}  // namespace

Rerun::Rerun(const std::vector<LoadedJob>& jobs) : name_(fmt::format(".new-{:08x}", std::random_device()())) {
  std::ranges::transform(jobs, std::back_inserter(jobs_), as_far_as_readable);
  const auto first = std::ranges::find_if(jobs_, is_captured);
  if (first == jobs_.end() && jobs.at(0).problem) throw Error(*jobs[0].problem);
  if (first == jobs_.end())
    refuse("a program after two dashes is for the jobs that --capture has made, and {} is none", jobs[0].path);
  folder_ = folder_of(first->path).empty() ? "." : folder_of(first->path);
  for (const LoadedJob& loaded : jobs_) {
    if (!kernel_of(loaded).empty() && real_path(folder_of(loaded.path)) != real_path(folder_))
      refuse("a program is run for one capture, and {} and {} are of two", first->path, loaded.path);
  }
}

Rerun::~Rerun() {
  std::error_code ignored;
  fs::remove_all(new_folder(), ignored);
}

std::vector<LoadedJob> Rerun::with_new_kernels(const Capture& second, const Options& options) const {
  std::map<std::string, KernelBuilds> olds, news;
  std::map<std::string, uint64_t> build_of_job;
  for (const LoadedJob& loaded : jobs_) {
    if (const std::string kernel = kernel_of(loaded); !kernel.empty())
      build_of_job[loaded.path] = olds[kernel].add(*loaded.job, JobEdits(loaded.path).at({}));
  }
  for (const CapturedJob& job : second.jobs()) {
    JsonValue members = seen_from_above(JobEdits(path_in(new_folder(), job.name)).at({}), name_);
    members.erase("extends");
    const LoadedJob loaded = load_job(path_in(folder_, job.name), {}, json_line(members));
    if (loaded.problem) throw Error(*loaded.problem);
    if (members.contains("kernel")) news[members["kernel"]].add(*loaded.job, members);
  }

  std::map<std::string, const KernelBuild*> successors;
  // Only a kernel's first launch is known now, so the job that is like it must speak for the others.
  std::map<const KernelBuild*, int> leads;
  for (const LoadedJob& loaded : jobs_) {
    const std::string kernel = kernel_of(loaded);
    const KernelBuild* now =
        kernel.empty() ? nullptr : olds[kernel].successor_of(build_of_job[loaded.path], news[kernel]);
    if (now == nullptr) continue;
    const JsonValue members = JobEdits(loaded.path).at({});
    if (now->digest == build_of_job[loaded.path]) require_same_files(members, now->job, folder_);
    leads[successors[loaded.path] = now] += lead_of_names(members, now->job);
  }

  std::vector<LoadedJob> jobs;
  for (const LoadedJob& loaded : jobs_) {
    if (const KernelBuild* now = successors[loaded.path]) {
      jobs.push_back(
          load_job(loaded.path, options, with_program_of(JobEdits(loaded.path).at({}), now->job, leads[now] > 0)));
    } else if (const std::string kernel = kernel_of(loaded); !kernel.empty()) {
      const std::string cause =
          fmt::format("the program no longer launches {} as it did for this job, or that cannot be captured", kernel);
      jobs.push_back({loaded.path, nullptr, Error(Status::invalid, FilePlace{loaded.path}, cause), {}});
    } else {
      jobs.push_back(loaded);
    }
  }
  return jobs;
}

Strings Rerun::untested_kernels(const Capture& second) const {
  Strings kernels;
  for (const CapturedJob& job : second.jobs()) add_once(kernels, job.kernel);
  for (const LoadedJob& loaded : jobs_) std::erase(kernels, kernel_of(loaded));
  return kernels;
}

void Rerun::move_entries() const {
  std::map<fs::path, fs::path> moves;
  for (const std::string shelf : {"data", "kernels"}) {
    std::error_code if_missing;
    for (const fs::directory_entry& entry : fs::directory_iterator(path_in(new_folder(), shelf), if_missing)) {
      const fs::path place = fs::path(folder_) / shelf / entry.path().filename();
      const bool is_captured_source = shelf == "data" && (entry.is_directory() || place.extension() == ".src");
      if (!fs::exists(place) || (is_captured_source && !is_as_stored(place.generic_string()))) {
        moves[entry] = place;
      } else if (shelf == "kernels" && !is_as_stored(place.generic_string())) {
        refuse("{} has been edited, and the program does not have those edits; move it away", place.string());
      }
    }
  }
  for (const auto& [entry, place] : moves) {
    make_folder(place.parent_path().generic_string());
    fs::remove_all(place);
    fs::rename(entry, place);
  }
}

Strings Rerun::replace(const Capture& second, const Strings& filters) const {
  std::set<std::string> old_jobs;
  Strings entries;
  Strings gone;
  for (const LoadedJob& loaded : jobs_) {
    const std::string name = name_of_file(loaded.path);
    const auto is_named = [&](const std::string& filter) {
      return matches_wildcards("*" + filter + "*", kernel_of(loaded));
    };
    if (!is_captured(loaded) || !is_name_of_job(name, kernel_of(loaded)) ||
        real_path(folder_of(loaded.path)) != real_path(folder_) ||
        !(filters.empty() || std::ranges::any_of(filters, is_named)))
      continue;
    old_jobs.insert(name);
    append(entries, entries_named_in(JobEdits(loaded.path).text()));
    if (!kernel_of(loaded).empty()) add_once(gone, kernel_of(loaded));
  }
  const std::vector<CapturedJob> new_jobs = second.jobs();
  for (const CapturedJob& job : new_jobs) {
    if (fs::exists(path_in(folder_, job.name)) && !old_jobs.contains(job.name))
      refuse("{} is in the way of a new job, and cannot be read as an old one; move it away",
             path_in(folder_, job.name));
  }

  // Each job is whole at every moment.
  move_entries();
  start_rules(folder_);
  for (const CapturedJob& job : new_jobs) {
    fs::rename(path_in(new_folder(), job.name), path_in(folder_, job.name));
    old_jobs.erase(job.name);
    std::erase(gone, job.kernel);
  }
  for (const std::string& name : old_jobs) fs::remove(path_in(folder_, name));
  remove_unused(folder_, entries);
  return gone;
}

}  // namespace clrun
