#include "capture/rerun.hpp"

#include <algorithm>
#include <filesystem>
#include <random>

#include "capture/job_edits.hpp"
#include "capture/kernel_builds.hpp"
#include "capture/program_keys.hpp"
#include "capture/pruning.hpp"
#include "capture/rules_file.hpp"
#include "core/platform/wildcards.hpp"
#include "job/read/reader.hpp"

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

/// With the names of stored files as seen from the folder above.
JsonValue seen_from_above(JsonValue json, const std::string& folder) {
  const bool is_stored = json.is_string() && !entries_named_in(json_line(json)).empty();
  if (is_stored) return path_in(folder, json.get<std::string>());
  for (auto item = json.begin(); json.is_structured() && item != json.end(); ++item)
    *item = seen_from_above(*item, folder);
  return json;
}

/// Adds what an argument of `now` needs.
void take_over(const JsonValue& argument, const JsonValue& now, JsonValue& job) {
  const JsonValue structs = now.value("structs", JsonValue::object());
  for (const auto& [type, fields] : structs.items()) job["structs"].emplace(type, JsonValue(fields));
  const JsonValue named = argument.is_object() ? argument.value("buffer", JsonValue()) : argument;
  const std::string buffer = named.is_string() ? named.get<std::string>() : "";
  if (buffer.empty() || job["buffers"].contains(buffer)) return;
  job["buffers"][buffer] = now["buffers"][buffer];
  job["buffers"][buffer]["scratch"] = true;
}

/// A parameter that is new gets what the program has now given it.
void adapt_arguments(JsonValue& job, const JsonValue& now) {
  const JsonValue old = job["args"];
  const JsonValue& given = now["args"];
  if (!old.is_object() || !given.is_object()) return;
  JsonValue adapted = JsonValue::object();
  for (const auto& [name, argument] : given.items()) {
    const auto in_its_place =
        std::next(old.begin(), old.size() == given.size() ? std::ssize(adapted) : std::ssize(old));
    const bool is_renamed = in_its_place != old.end() && !given.contains(in_its_place.key());
    if (!old.contains(name) && !is_renamed) take_over(argument, now, job);
    adapted[name] = old.contains(name) ? old[name] : is_renamed ? *in_its_place : argument;
  }
  job["args"] = adapted;
}

std::string with_program_of(JsonValue job, const JsonValue& now) {
  JsonValue captured = job.value("captured", JsonValue::object());
  JsonValue then;
  for (const std::string& key : keys::program) {
    if (captured.contains(key) || job.contains(key)) then[key] = captured.contains(key) ? captured[key] : job[key];
    captured.erase(key);
    job.erase(key);
    if (now.contains(key)) job[key] = now[key];
  }
  captured.erase("own");
  captured.update(differences(then, job));
  captured["source"] = then["source"];
  job["captured"] = captured;
  adapt_arguments(job, now);
  return job_text(job);
}

}  // namespace

Rerun::Rerun(const std::vector<LoadedJob>& jobs)
    : jobs_(jobs), name_(fmt::format(".new-{:08x}", std::random_device()())) {
  const auto first =
      std::ranges::find_if(jobs, [](const LoadedJob& loaded) { return loaded.job && loaded.job->captured; });
  if (first == jobs.end() && jobs.at(0).problem) throw Error(*jobs[0].problem);
  if (first == jobs.end())
    refuse("a program after two dashes is for the jobs that --capture has made, and {} is none", jobs[0].path);
  folder_ = folder_of(first->path).empty() ? "." : folder_of(first->path);
  for (const LoadedJob& loaded : jobs) {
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

  std::vector<LoadedJob> jobs;
  for (const LoadedJob& loaded : jobs_) {
    const std::string kernel = kernel_of(loaded);
    if (kernel.empty()) {
      jobs.push_back(loaded);
    } else if (const KernelBuild* now = olds[kernel].successor_of(build_of_job[loaded.path], news[kernel])) {
      jobs.push_back(load_job(loaded.path, options, with_program_of(JobEdits(loaded.path).at({}), now->job)));
    } else {
      const std::string cause = fmt::format(
          "the program no longer launches {} as it did for this job, or that launch cannot be captured; if that is "
          "meant, add --accept",
          kernel);
      jobs.push_back({loaded.path, nullptr, Error(Status::invalid, FilePlace{loaded.path}, cause), {}});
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
      if (!fs::exists(place)) {
        moves[entry] = place;
      } else if (shelf == "kernels" && !is_as_stored(place)) {
        refuse("{} has been edited, and the program does not have those edits; move it away", place.string());
      }
    }
  }
  for (const auto& [entry, place] : moves) {
    make_folder(place.parent_path());
    fs::rename(entry, place);
  }
}

Strings Rerun::replace(const Capture& second, const Strings& filters) const {
  std::set<std::string> old_jobs;
  Strings entries;
  Strings gone;
  for (const LoadedJob& loaded : jobs_) {
    const std::string name = fs::path(loaded.path).filename();
    const auto is_named = [&](const std::string& filter) {
      return matches_wildcards("*" + filter + "*", kernel_of(loaded));
    };
    if (!is_captured(loaded) || !is_name_of_job(name, kernel_of(loaded)) ||
        real_path(folder_of(loaded.path)) != real_path(folder_) ||
        !(filters.empty() || std::ranges::any_of(filters, is_named)))
      continue;
    old_jobs.insert(name);
    append(entries, entries_named_in(loaded.job->file->text));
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
