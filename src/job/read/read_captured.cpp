#include <algorithm>
#include <filesystem>

#include "core/base/files.hpp"
#include "job/read/reader.hpp"

namespace clrun {
namespace {

bool is_program_key(const Json& member) { return contains(keys::program, member.name); }

bool lies_in_repository(const Location& job) {
  for (std::filesystem::path folder = path_from_root(job.file->path, job.disk()); folder.has_relative_path();) {
    folder = folder.parent_path();
    const FileFacts facts = job.disk().facts_of((folder / ".git").string());
    if (facts.is_file || facts.is_folder) return true;
  }
  return false;
}

/// A file that has been renamed or removed must not look like that, or its copy would pass in its place.
bool has_been_taken_away(const Json& own_files) {
  const auto has_left_no_trace = [](const Json& file) {
    Disk& disk = file.location.disk();
    const std::string path = read_path(file).path;
    const bool is_above_job = folder_of(file.text).find_first_not_of("./") == std::string::npos;
    return !is_file(path, disk) && (is_above_job || !disk.facts_of(folder_of(path)).is_folder);
  };
  return !own_files.one_or_many().empty() && std::ranges::all_of(own_files.one_or_many(), has_left_no_trace) &&
         !lies_in_repository(own_files.location);
}

/// Release 1.1 has marked its jobs only by their description.
bool is_early_capture(const Json& root) {
  const Json* description = root.find("description");
  const Json* source = root.find("source");
  const Strings words = words_of(description != nullptr ? description->text : "");
  return words.size() > 3 && words[0] == "Launch" && words[1].find_first_not_of("0123456789") == std::string::npos &&
         words[2] == "of" &&
         (source != nullptr ? source->text.starts_with("kernels/") : root.find("incomplete") != nullptr);
}

}  // namespace

std::optional<Captured> read_captured(Json& root) {
  const Json* json = root.find("captured");
  if (json == nullptr) return is_early_capture(root) ? std::optional(Captured()) : std::nullopt;
  json->allow(joined({keys::captured, keys::program}));
  Json program = *json;
  std::erase_if(program.items, std::not_fn(is_program_key));
  if (program.items.empty()) return Captured();

  // It names only what differs.
  std::ranges::copy_if(root.items, std::back_inserter(program.items), [&](const Json& member) {
    return is_program_key(member) && json->find(member.name) == nullptr;
  });
  Captured captured{read_program(program, {}, Job()), std::nullopt,
                    json->find("own") != nullptr && has_been_taken_away(json->at("own"))};
  if (captured.stands_in) {
    std::erase_if(root.items, is_program_key);
    std::ranges::copy(program.items, std::back_inserter(root.items));
  }
  return captured;
}

void finish_captured(const Json& root, Job& job) {
  if (!job.captured) return;
  for (step::Launch* launch : launches_among(job.steps)) launch->keeps_order = true;
  if (const Json* json = root.find("captured"); json != nullptr && json->find("args") != nullptr)
    job.captured->arguments = read_arguments(json->at("args"), job);
}

}  // namespace clrun
