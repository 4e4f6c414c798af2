#include "run/oracle/revision.hpp"

#include <algorithm>
#include <filesystem>

#include "base/cache.hpp"
#include "base/files.hpp"
#include "base/limits.hpp"
#include "base/subprocess.hpp"

namespace clrun {
namespace {

constexpr double seconds_for_git = 60;

Completed try_git(const std::string& folder, Strings words) {
  words.insert(words.begin(), "git");
  return run_program(words, folder, seconds_for_git);
}

std::string git(const std::string& folder, const Strings& words) {
  Completed completed = try_git(folder, words);
  if (!completed.succeeded()) refuse("git {} in {}: {}", words[0], folder, trim(completed.errors));
  return std::move(completed.output);
}

std::optional<std::string> text_now(const std::string& path) {
  return is_file(path) ? std::optional(read_file(path, limits::source_bytes)) : std::nullopt;
}

Job earlier_job(Revision& revision, const Job& job) {
  const auto as_it_was = [&](const TextFile& file) {
    const std::string copy = revision.copy_of(file.path);
    return is_file(copy) ? std::make_shared<const TextFile>(file.path, read_text(copy, limits::job_bytes)) : nullptr;
  };
  JobInput input{as_it_was(*job.file), {}, job.compiler_words};
  if (!input.file) refuse("{} has the kernel's code, and is not in that revision", job.file->path);
  for (const std::shared_ptr<const TextFile>& base : job.bases) {
    if (const auto earlier = as_it_was(*base)) input.bases.push_back(earlier);
  }
  return parse_job(std::move(input));
}

std::string keys_in_words(const Job& job) {
  const auto written = [](const Syntax& syntax) {
    return syntax.site.origin->text + syntax.text + syntax.number.text();
  };
  Strings words{join(job.params, " ", [&](const Param& param) { return param.name + written(param.value); })};
  for (const step::Launch* launch : launches_among(job.steps)) {
    const BuildSpec& program = launch->program;
    append(words, {launch->kernel, join(launch->global, " ", written), join(launch->local, " ", written),
                   join(program.options), join(program.include_folders),
                   join(program.sources, " ", [](const Path& source) { return source.path; }),
                   join(program.defines, " ", [](const Define& define) { return define.name + define.spelling; })});
  }
  return join(words, "\n");
}

void take_from(const std::shared_ptr<Revision>& revision, BuildSpec& program) {
  program.relocate = [revision](const std::string& path) { return revision->copy_of(path); };
  for (Path& source : program.sources) {
    const std::string copy = revision->copy_of(source.path);
    if (!is_file(copy)) source.location.refuse("{} is not in that revision", source.path);
    source.path = copy;
  }
  for (BuildSpec& unit : program.linked) take_from(revision, unit);
}

}  // namespace

bool has_other_keys_at(Revision& revision, const Job& job) {
  try {
    return keys_in_words(earlier_job(revision, job)) != keys_in_words(job);
  } catch (const Error&) {
    // It was not there, or was no job yet.
    return false;
  }
}

Revision::Revision(const std::string& folder, const std::string& name) {
  const std::string top(trim(git(real_path(folder), {"rev-parse", "--show-toplevel"})));
  const Completed commit = try_git(top, {"rev-parse", "--verify", "--quiet", "--end-of-options", name + "^{commit}"});
  if (!commit.succeeded()) refuse("the repository {} has no revision '{}'", top, name);
  top_ = tree_of(top, std::string(trim(commit.output)));
  mirror_ = real_path(fmt::format("{}/revisions/{}", cache::folder(), top_.commit));
}

Revision::Tree Revision::tree_of(const std::string& folder, const std::string& commit) {
  Tree tree{folder, commit, {}, {}};
  const std::string listing = git(folder, {"ls-tree", "-r", "-z", commit});
  for (const std::string_view entry : split(listing, '\0')) {
    if (entry.empty()) continue;
    const Strings facts = words_of(entry.substr(0, entry.find('\t')));
    (facts.at(1) == "commit" ? tree.submodules
                             : tree.blobs)[fmt::format("{}/{}", folder, entry.substr(entry.find('\t') + 1))] =
        facts.at(2);
  }
  return tree;
}

std::optional<std::string> Revision::text_in(const Tree& tree, const std::string& path) {
  if (const auto blob = tree.blobs.find(path); blob != tree.blobs.end())
    return git(tree.folder, {"cat-file", "blob", blob->second});
  for (const auto& [folder, commit] : tree.submodules) {
    if (!path.starts_with(folder + "/")) continue;
    if (!submodules_.contains(folder)) submodules_[folder] = tree_of(folder, commit);
    return text_in(submodules_.at(folder), path);
  }
  const bool is_not_gits = !path.starts_with(tree.folder + "/") ||
                           (is_file(path) && try_git(tree.folder, {"check-ignore", "--quiet", path}).succeeded());
  return is_not_gits ? text_now(path) : std::nullopt;
}

std::string Revision::copy_of(const std::string& path) {
  namespace fs = std::filesystem;
  const std::string asked = path.starts_with(mirror_ + "/") ? path.substr(mirror_.size()) : path;
  const auto [entry, is_new] = copies_.try_emplace(asked);
  if (!is_new) return entry->second;
  const std::string real = real_path(asked);
  const std::string& copy = entry->second = mirror_ + real;
  const std::optional<std::string> text = text_in(top_, real);
  differs_ |= text != text_now(real);
  std::error_code ignored;
  if (text || fs::is_directory(real, ignored)) fs::create_directories(text ? folder_of(copy) : copy, ignored);
  if (text && text != text_now(copy)) write_file(copy, {*text});
  if (!text && is_file(copy)) fs::remove(copy, ignored);
  return copy;
}

Job job_at(const std::shared_ptr<Revision>& revision, Job job, const std::vector<Param>& overrides) {
  const std::vector<step::Launch*> launches = launches_among(job.steps);
  if (std::ranges::any_of(launches, [](const step::Launch* launch) { return !launch->program.code.empty(); })) {
    const Job written = earlier_job(*revision, job);
    const std::shared_ptr<const Job> variant = with_texts(written, overrides);
    const Job& earlier = variant ? *variant : written;
    const std::vector<const step::Launch*> earlier_launches = launches_among(earlier.steps);
    for (size_t i = 0; i < launches.size(); ++i) {
      const BuildSpec& then =
          earlier_launches.size() == launches.size() ? earlier_launches[i]->program : earlier.program;
      BuildSpec& program = launches[i]->program;
      if (program.code.empty()) continue;
      if (then.is_empty()) refuse("the job had other launches then, so there is no telling which code to take");
      program.code = then.code;
      program.sources = then.sources;
    }
  }
  for (step::Launch* launch : launches) take_from(revision, launch->program);
  return job;
}

}  // namespace clrun
