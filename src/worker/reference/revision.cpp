#include "worker/reference/revision.hpp"

#include <algorithm>
#include <filesystem>

#include "core/base/files.hpp"
#include "core/base/limits.hpp"
#include "core/base/scratch.hpp"
#include "core/base/subprocess.hpp"
#include "core/protocol/wire_format.hpp"

namespace clrun {

CLRUN_MEMBERS(Revision::Copy, path, differs)

namespace {

namespace fs = std::filesystem;

constexpr double seconds_for_git = 60;

Completed try_git(const std::string& folder, Strings words) {
  words.insert(words.begin(), "git");
  // In a hook these name the repository from another folder, and would make git take this one for its top.
  return run_program(
      words,
      {.folder = folder, .variables = {"GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR", "GIT_PREFIX"}},
      seconds_for_git);
}

std::string git(const std::string& folder, const Strings& words) {
  Completed completed = try_git(folder, words);
  if (!completed.succeeded()) refuse("git {} in {}: {}", words[0], folder, trim(completed.errors));
  return std::move(completed.output);
}

std::optional<std::string> text_now(const std::string& path, Disk& disk) {
  return is_file(path, disk) ? std::optional(read_file(path, limits::source_bytes, disk)) : std::nullopt;
}

Job earlier_job(Revision& revision, const Job& job) {
  const auto as_it_was = [&](const TextFile& file) {
    const std::string copy = revision.copy_of_job(file.path);
    return is_file(copy, file.disk)
               ? std::make_shared<const TextFile>(file.path, read_text(copy, limits::job_bytes, file.disk), file.disk)
               : nullptr;
  };
  JobInput input{as_it_was(*job.file), {}, job.compiler_words};
  if (!input.file) refuse("{} has the kernel's code, and is not in that revision", job.file->path);
  for (const std::shared_ptr<const TextFile>& base : job.bases) {
    if (const auto earlier = as_it_was(*base)) input.bases.push_back(earlier);
  }
  return parse_job(std::move(input));
}

std::string written(const Syntax& syntax) { return syntax.site.origin->text + syntax.text + syntax.number.text(); }

std::string params_in_words(const Job& job) {
  return join(job.params, " ", [](const Param& param) { return param.name + written(param.value); });
}

/// An expression, followed by the params that it names, and theirs.
std::string with_params(const Syntax& syntax, const Job& job, Strings& named) {
  std::string words = written(syntax);
  for (const Syntax& child : syntax.children) words += with_params(child, job, named);
  const Param* param = contains(named, syntax.text) ? nullptr : job.params.find(syntax.text);
  if (param == nullptr) return words;
  named.push_back(param->name);
  return words + with_params(param->value, job, named);
}

std::string program_in_words(const BuildSpec& program, const Job& job) {
  Strings named;
  const auto defined = [&](const Define& define) {
    return define.name + define.spelling + (define.expression ? with_params(*define.expression, job, named) : "");
  };
  return join({join(program.options), join(program.include_folders), join(program.defines, " ", defined),
               join(program.sources, " ", [](const Path& source) { return source.path; }),
               join(program.linked, " ", [&](const BuildSpec& unit) { return program_in_words(unit, job); })},
              "\n");
}

std::string argument_in_words(const Argument& argument) {
  if (const auto* buffer = std::get_if<arg::Buffer>(&argument.what)) return argument.name + buffer->name;
  const auto* value = std::get_if<arg::Value>(&argument.what);
  return argument.name + (value != nullptr && value->data.kind == Data::Kind::value ? written(value->data.value) : "");
}

std::string launches_in_words(const Job& job) {
  Strings words;
  for (const step::Launch* launch : launches_among(job.steps)) {
    append(words, {launch->kernel, join(launch->global, " ", written), join(launch->local, " ", written),
                   join(launch->offset, " ", written), join(launch->arguments, " ", argument_in_words),
                   program_in_words(launch->program, job)});
  }
  return join(words, "\n");
}

void take_from(const std::shared_ptr<Revision>& revision, BuildSpec& program) {
  program.relocate = [revision](const std::string& path) { return revision->copy_of(path); };
  for (Path& source : program.sources) {
    const std::string copy = revision->copy_of(source.path);
    if (!is_file(copy, source.location.disk())) source.location.refuse("{} is not in that revision", source.path);
    source.path = copy;
  }
  for (BuildSpec& unit : program.linked) take_from(revision, unit);
}

}  // namespace

OtherKeys other_keys_at(Revision& revision, const Job& job) {
  try {
    const Job earlier = earlier_job(revision, job);
    return {params_in_words(earlier) != params_in_words(job), launches_in_words(earlier) != launches_in_words(job)};
  } catch (const Error&) {
    // It was not there, or was no job yet.
    return {};
  }
}

Revision::Revision(const std::string& folder, const std::string& name, Disk& disk) : disk_(disk) {
  if (Home* home = home_of(disk)) {
    top_.commit = home->ask(Errand::open_revision);
    return;
  }
  const std::string top(trim(git(disk.real_path(folder), {"rev-parse", "--show-toplevel"})));
  const Completed commit = try_git(top, {"rev-parse", "--verify", "--quiet", "--end-of-options", name + "^{commit}"});
  if (!commit.succeeded()) refuse("the repository {} has no revision '{}'", top, name);
  top_ = tree_of(top, std::string(trim(commit.output)));
  mirror_ = scratch_folder(top_.commit);
}

Revision::Tree Revision::tree_of(const std::string& folder, const std::string& commit) {
  Tree tree{folder, commit, {}};
  const std::string listing = git(folder, {"ls-tree", "-r", "-t", "-z", commit});
  for (const std::string_view line : split(listing, '\0')) {
    if (line.empty()) continue;
    const Strings facts = words_of(line.substr(0, line.find('\t')));
    const Entry::Kind kind = facts.at(1) == "commit" ? Entry::Kind::submodule
                             : facts[1] == "tree"    ? Entry::Kind::folder
                             : facts[0] == "120000"  ? Entry::Kind::link
                                                     : Entry::Kind::file;
    tree.entries[path_in(folder, std::string(line.substr(line.find('\t') + 1)))] = {kind, facts.at(2)};
  }
  return tree;
}

const Revision::Tree& Revision::tree_with(const std::string& path) {
  const Tree* tree = &top_;
  for (size_t slash = path.find('/'); slash != std::string::npos; slash = path.find('/', slash + 1)) {
    const std::string folder = path.substr(0, slash);
    const Entry* entry = tree->find(folder);
    if (entry == nullptr || entry->kind != Entry::Kind::submodule) continue;
    if (!submodules_.contains(folder)) submodules_[folder] = tree_of(folder, entry->object);
    tree = &submodules_.at(folder);
  }
  return *tree;
}

std::optional<std::string> Revision::target_of(const std::string& path) {
  const Tree& tree = tree_with(path);
  if (const Entry* entry = tree.find(path))
    return entry->kind == Entry::Kind::link ? std::optional(git(tree.folder, {"cat-file", "blob", entry->object}))
                                            : std::nullopt;
  std::error_code is_no_link;
  const fs::path target = fs::read_symlink(path, is_no_link);
  return is_no_link ? std::nullopt : std::optional(target.string());
}

fs::path Revision::resolve(const fs::path& path, size_t links_left) {
  fs::path resolved;
  for (const fs::path& part : path) {
    if (part.empty() || part == ".") continue;
    resolved = part == ".." ? resolved.parent_path() : resolved / part;
    const std::optional<std::string> target = target_of(resolved.generic_string());
    if (!target) continue;
    if (links_left == 0) refuse("{} is a link that leads in a circle", resolved.string());
    const fs::path link = std::exchange(resolved, resolve(resolved.parent_path() / *target, links_left - 1));
    const Entry* kept = tree_with(resolved.generic_string()).find(resolved.generic_string());
    if (kept != nullptr ? kept->kind == Entry::Kind::file : !disk_.facts_of(resolved.generic_string()).is_folder)
      continue;
    // A driver may go through a link to a folder, and come back by "..".
    std::error_code is_there;
    fs::create_directories(mirror_ + link.parent_path().string(), is_there);
    fs::create_directory_symlink(mirror_ + resolved.string(), mirror_ + link.string(), is_there);
  }
  return resolved;
}

std::optional<std::string> Revision::text_of(const std::string& path) {
  const Tree& tree = tree_with(path);
  // With its filters, it is the file that git would check out.
  if (const Entry* entry = tree.find(path); entry != nullptr && entry->kind == Entry::Kind::file)
    return git(tree.folder, {"cat-file", "--filters", "--path=" + path.substr(tree.folder.size() + 1), entry->object});
  const bool is_not_gits =
      !path.starts_with(tree.folder + "/") ||
      (is_file(path, disk_) && try_git(tree.folder, {"check-ignore", "--quiet", path}).succeeded());
  return is_not_gits ? text_now(path, disk_) : std::nullopt;
}

const Revision::Copy& Revision::find_copy(const std::string& path) {
  const std::string asked = !mirror_.empty() && path.starts_with(mirror_ + "/") ? path.substr(mirror_.size()) : path;
  if (const auto known = copies_.find(asked); known != copies_.end()) return known->second;
  Home* const home = home_of(disk_);
  return copies_[asked] =
             home != nullptr ? unpack<Copy>(home->ask(Errand::copy_from_revision, asked)) : make_copy(asked);
}

Revision::Copy Revision::make_copy(const std::string& path) {
  constexpr size_t most_links = 40;
  const fs::path whole = fs::absolute(path.empty() ? "." : path);
  const std::string meant = resolve(whole, most_links).generic_string();
  const std::optional<std::string> text = text_of(meant);

  // That of a link to a file lies in the link's place, since its #includes start there.
  const fs::path place = text ? resolve(whole.parent_path(), most_links) / whole.filename() : fs::path(meant);
  const std::string copy = mirror_ + place.string();
  const Entry* kept = tree_with(meant).find(meant);
  std::error_code ignored;
  if (text) {
    fs::create_directories(folder_of(copy), ignored);
    if (text != text_now(copy, local_disk())) write_file(copy, {*text});
  } else if (kept != nullptr || disk_.facts_of(meant).is_folder) {
    fs::create_directories(copy, ignored);
  } else if (is_file(copy)) {
    fs::remove(copy, ignored);
  }
  return {copy, text != text_now(path, disk_)};
}

std::string Revision::copy_of(const std::string& path) {
  const Copy& copy = find_copy(path);
  differs_ |= copy.differs;
  return copy.path;
}

std::string Revision::copy_of_job(const std::string& path) { return find_copy(path).path; }

std::string Revision::copy_for_host(const std::string& path) { return pack(find_copy(path)); }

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
      if (!std::ranges::equal(program.code, then.code, {}, &CodeLines::text, &CodeLines::text) ||
          !std::ranges::equal(program.sources, then.sources, {}, &Path::path, &Path::path))
        revision->note_difference();
      program.code = then.code;
      program.sources = then.sources;
    }
  }
  for (step::Launch* launch : launches) take_from(revision, launch->program);
  return job;
}

}  // namespace clrun
