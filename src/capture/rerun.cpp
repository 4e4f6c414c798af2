#include "capture/rerun.hpp"

#include <algorithm>
#include <filesystem>
#include <random>

#include "capture/job_edits.hpp"
#include "capture/program_keys.hpp"
#include "capture/pruning.hpp"
#include "capture/rules_file.hpp"
#include "core/base/hash.hpp"
#include "core/platform/wildcards.hpp"
#include "job/read/reader.hpp"
#include "source/text/c_tokens.hpp"

namespace clrun {
namespace {

namespace fs = std::filesystem;

/// Empty unless it is a captured launch.
std::string kernel_of(const LoadedJob& loaded) {
  return loaded.job && loaded.job->captured && loaded.job->steps.size() == 1
             ? launches_among(loaded.job->steps).at(0)->kernel
             : "";
}

/// The digests of each three tokens in a row of a program and its options.
using Phrases = std::set<uint64_t>;

Phrases phrases_as_captured(const Job& job) {
  const BuildSpec& program = job.captured->program.is_empty() ? job.program : job.captured->program;
  if (program.is_compiled()) return {digest_of_files({program.sources[0].path})};
  Phrases phrases;
  const auto add = [&](const std::string& text) {
    TokenizedC tokens = tokenize_c(text);
    tokens.directives.push_back(std::move(tokens.code));
    for (const CTokens& run : tokens.directives) {
      for (size_t at = 0; at < run.size(); ++at)
        phrases.insert(digest_of(spelling_of(run, at, std::min(at + 3, run.size()))));
    }
  };
  for (const KeptSource& source : keep_sources(program, job.file->path)) {
    add(source.text);
    std::ranges::for_each(source.headers, add, &spool::NamedText::text);
    std::ranges::for_each(source.words, add);
  }
  return phrases;
}

size_t distance_between(const Phrases& one, const Phrases& other) {
  const auto shared =
      static_cast<size_t>(std::ranges::count_if(one, [&](uint64_t phrase) { return other.contains(phrase); }));
  return one.size() + other.size() - 2 * shared;
}

/// A kernel of one program.
struct Build {
  Phrases phrases;
  std::string job;  ///< One of those that launch it.
};

void add_build(const LoadedJob& loaded, std::vector<Build>& builds) {
  Phrases phrases = phrases_as_captured(*loaded.job);
  if (std::ranges::count(builds, phrases, &Build::phrases) == 0) builds.push_back({std::move(phrases), loaded.path});
}

/// What has become of a kernel, if programs have several of its name. One that is still there as it was stands for no
/// other.
const Build* successor_of(const Phrases& old, const std::vector<Build>& olds, const std::vector<Build>& news) {
  const Build* best = nullptr;
  for (const Build& each : news) {
    if (each.phrases == old) return &each;
    if (std::ranges::count(olds, each.phrases, &Build::phrases) > 0) continue;
    if (best == nullptr || distance_between(old, each.phrases) < distance_between(old, best->phrases)) best = &each;
  }
  return best;
}

/// With the names of stored files as seen from the folder above.
JsonValue seen_from_above(JsonValue json, const std::string& folder) {
  const bool is_stored = json.is_string() && !entries_named_in(json_line(json)).empty();
  if (is_stored) return path_in(folder, json.get<std::string>());
  for (auto item = json.begin(); json.is_structured() && item != json.end(); ++item)
    *item = seen_from_above(*item, folder);
  return json;
}

/// A parameter that is new gets what the program has now given it.
void adapt_arguments(JsonValue& job, const JsonValue& now) {
  const JsonValue old = job["args"];
  if (!old.is_object() || !now["args"].is_object()) return;
  job["args"] = JsonValue::object();
  auto at_same_place = old.begin();
  for (const auto& [name, argument] : now["args"].items()) {
    const bool is_renamed = old.size() == now["args"].size() && !now["args"].contains(at_same_place.key());
    job["args"][name] = old.contains(name) ? old[name] : is_renamed ? *at_same_place : argument;
    if (old.size() == now["args"].size()) ++at_same_place;
    if (old.contains(name) || is_renamed) continue;
    const JsonValue buffer = argument.is_object() ? argument.value("buffer", JsonValue()) : argument;
    if (buffer.is_string() && !job["buffers"].contains(buffer)) {
      JsonValue& added = job["buffers"][buffer.get<std::string>()] = now["buffers"][buffer.get<std::string>()];
      added["scratch"] = true;
    }
    const JsonValue structs = now.value("structs", JsonValue::object());
    for (const auto& [type, fields] : structs.items()) job["structs"].emplace(type, JsonValue(fields));
  }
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
  std::map<std::string, std::vector<Build>> olds, news;
  for (const LoadedJob& loaded : jobs_) {
    if (!kernel_of(loaded).empty()) add_build(loaded, olds[kernel_of(loaded)]);
  }
  for (const CapturedJob& job : second.jobs()) {
    const LoadedJob loaded = load_job(path_in(new_folder(), job.name), {});
    if (!kernel_of(loaded).empty()) add_build(loaded, news[kernel_of(loaded)]);
  }

  std::vector<LoadedJob> jobs;
  for (const LoadedJob& loaded : jobs_) {
    const std::string kernel = kernel_of(loaded);
    if (kernel.empty()) {
      jobs.push_back(loaded);
    } else if (const Build* now = successor_of(phrases_as_captured(*loaded.job), olds[kernel], news[kernel])) {
      jobs.push_back(
          load_job(loaded.path, options,
                   with_program_of(JobEdits(loaded.path).at({}), seen_from_above(JobEdits(now->job).at({}), name_))));
    } else {
      const std::string cause = fmt::format("the program no longer launches {}{}; if that is meant, add --accept",
                                            kernel, news[kernel].empty() ? "" : " as it was built for this job");
      jobs.push_back({loaded.path, nullptr, Error(Status::invalid, FilePlace{loaded.path}, cause), {}});
    }
  }
  return jobs;
}

Strings Rerun::untested_kernels(const Capture& second) const {
  Strings kernels;
  for (const CapturedKernel& kernel : second.kernels) {
    const auto is_its = [&](const LoadedJob& loaded) { return kernel_of(loaded).starts_with(kernel.name); };
    if (!kernel.jobs.empty() && std::ranges::none_of(jobs_, is_its)) add_once(kernels, kernel.name);
  }
  return kernels;
}

void Rerun::replace(const Capture& second, const Strings& filters) const {
  std::set<std::string> old_jobs;
  Strings entries;
  for (const LoadedJob& loaded : jobs_) {
    const auto is_named = [&](const std::string& filter) {
      return matches_wildcards("*" + filter + "*", kernel_of(loaded));
    };
    if (!loaded.job || !loaded.job->captured || !(filters.empty() || std::ranges::any_of(filters, is_named))) continue;
    old_jobs.insert(real_path(loaded.path));
    append(entries, entries_named_in(loaded.job->file->text));
  }
  for (const CapturedJob& job : second.jobs()) {
    const std::string path = path_in(folder_, job.name);
    if (fs::exists(path) && !old_jobs.contains(real_path(path)))
      refuse("{} is in the way of a new job, and cannot be read as an old one; move it away", path);
  }

  // Each job is whole at every moment.
  for (const char* shelf : {"data", "kernels"}) {
    std::error_code if_missing;
    for (const fs::directory_entry& entry : fs::directory_iterator(path_in(new_folder(), shelf), if_missing)) {
      const fs::path place = fs::path(folder_) / shelf / entry.path().filename();
      if (fs::exists(place) && shelf == std::string_view("kernels") && !is_as_stored(place))
        refuse("{} has been edited, and the program does not have those edits; move it away", place.string());
      make_folder(place.parent_path());
      if (!fs::exists(place)) fs::rename(entry, place);
    }
  }
  start_rules(folder_);
  for (const CapturedJob& job : second.jobs()) {
    fs::rename(path_in(new_folder(), job.name), path_in(folder_, job.name));
    old_jobs.erase(real_path(path_in(folder_, job.name)));
  }
  for (const std::string& job : old_jobs) fs::remove(job);
  remove_unused(folder_, entries);
}

}  // namespace clrun
