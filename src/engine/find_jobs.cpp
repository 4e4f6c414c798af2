#include "engine/find_jobs.hpp"

#include <algorithm>
#include <filesystem>
#include <set>

#include "core/base/files.hpp"
#include "core/base/limits.hpp"
#include "core/platform/disk.hpp"
#include "core/platform/process.hpp"
#include "report/formats.hpp"

namespace clrun {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view try_self_test = "--self-test runs the examples that come with clrun";

bool is_own_file(const std::string& path) {
  try {
    return is_own_output(FileView(path, limits::buffer_bytes).bytes, true);
  } catch (const Error&) {
    // Reading it as a job will say what is wrong.
    return false;
  }
}

void add_jobs_under(const fs::path& folder, Strings& jobs) {
  Strings found;
  std::error_code problem;
  // A link may lead back up.
  std::set<std::string> entered{"/"};
  for (fs::path above = real_path(folder.generic_string()); above.has_relative_path(); above = above.parent_path())
    entered.insert(above.generic_string());
  for (fs::recursive_directory_iterator entry(folder, fs::directory_options::follow_directory_symlink, problem), end;
       !problem && entry != end; entry.increment(problem)) {
    const std::string name = entry->path().filename().generic_string();
    std::error_code ignored;
    if (name.starts_with('_') || name.starts_with('.') ||
        (entry->is_directory(ignored) && !entered.insert(real_path(entry->path().generic_string())).second)) {
      entry.disable_recursion_pending();
    } else if (ending_of(name) == ".json" && !entry->is_directory(ignored) &&
               !is_own_file(entry->path().generic_string())) {
      found.push_back(entry->path().lexically_normal().generic_string());
    }
  }
  if (problem) refuse("cannot read all of {}: {}", folder.string(), problem.message());
  if (found.empty()) refuse("there is no job in {}; {}", folder.string(), try_self_test);
  std::ranges::sort(found);
  jobs.insert(jobs.end(), found.begin(), found.end());
}

fs::path nearest_jobs_folder() {
  for (fs::path folder = fs::current_path();; folder = folder.parent_path()) {
    if (const fs::path jobs = folder / "jobs"; fs::is_directory(jobs)) {
      // A job is a program. Those of the working folder's owner are what the user came for, as in a container.
      if (!is_own(jobs.generic_string()) && !have_same_owner(jobs.generic_string(), "."))
        refuse("no job was named, and {0} belongs to another user; to run its jobs, write clrun {0}", jobs.string());
      return fs::relative(jobs);
    }
    if (fs::exists(folder / ".git") || folder == folder.root_path())
      refuse("no job was named, and there is no jobs folder here or above; {}", try_self_test);
  }
}

/// An installed copy has the examples beside its bin folder, and a build has a link to them of the same kind.
fs::path examples_folder() {
  for (const char* prefix : {"../share/clrun/jobs", "share/clrun/jobs"}) {
    if (fs::is_directory(beside_program(prefix))) return fs::canonical(beside_program(prefix));
  }
  refuse("the examples are not installed beside {}", own_path());
}

}  // namespace

Strings find_jobs(const Options& options) {
  Strings jobs;
  if (options.self_test) add_jobs_under(examples_folder(), jobs);
  if (options.paths.empty() && !options.self_test) add_jobs_under(nearest_jobs_folder(), jobs);
  for (const std::string& path : options.paths) {
    std::error_code ignored;
    if (ending_of(path) == ".cl") refuse("{0} is a kernel, not a job; clrun --init {0} writes a job for it", path);
    if (path == "-") {
      add_once(jobs, std::string(standard_input));
    } else if (fs::is_directory(path, ignored)) {
      add_jobs_under(path, jobs);
    } else {
      add_once(jobs, path);
    }
  }
  return jobs;
}

}  // namespace clrun
