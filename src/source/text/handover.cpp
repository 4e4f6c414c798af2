#include "source/text/handover.hpp"

#include <algorithm>

#include "core/base/files.hpp"
#include "core/platform/pages.hpp"

namespace clrun {
namespace {

/// A space in an option crashes some drivers, and quotes fail on others.
bool fits_in_an_option(std::string_view path) {
  return std::ranges::all_of(path, [](char c) { return is_name_character(c) || c == '/' || c == '.' || c == '-'; });
}

}  // namespace

const Source::File* CompilerPaths::file_called(const Source& source, std::string name) const {
  for (const auto& [alias, path] : aliases) {
    if (name == alias || name.starts_with(alias + "/")) name.replace(0, alias.size(), path);
  }
  for (const Source& unit : source.linked) {
    if (const Source::File* file = file_called(unit, name)) return file;
  }
  if (source.folders.empty() || name.find('/') == std::string::npos) return nullptr;
  // Debug information leaves out the folders that a path shares with the working folder.
  for (std::filesystem::path start = std::filesystem::current_path();; start = start.parent_path()) {
    const auto file = std::ranges::find(source.files, path_from_root(start / name), &Source::File::path);
    if (file != source.files.end()) return &*file;
    if (name.starts_with('/') || !start.has_relative_path()) return nullptr;
  }
}

// Every driver has its own name for it: a temporary file, <kernel>, input.cl or 1.
bool CompilerPaths::is_main_text(const Source& source, const std::string& name) const {
  return !name.ends_with(".h") && !contains({"<built-in>", "<command line>", "<scratch space>"}, name) &&
         file_called(source, name) == nullptr;
}

std::optional<SourcePlace> CompilerPaths::locate(const Source& source, const std::string& name, size_t line,
                                                 size_t column) const {
  if (const Source::File* file = file_called(source, name)) {
    const std::vector<std::string_view> lines = split(file->text, '\n');
    return SourcePlace{{file->name, line, column}, std::string(line - 1 < lines.size() ? lines[line - 1] : ""), column};
  }
  line = Source::line_in_text(name, line);
  if (!is_main_text(source, name) || line - 1 >= source.lines.size()) return std::nullopt;
  const auto& [start, text] = source.lines[line - 1];
  return SourcePlace{{start.file, start.line, start.column + column - 1}, text, column};
}

std::string with_paths(std::string text, const Strings& paths) {
  for (size_t file = 0; file < paths.size(); ++file) {
    const std::string placeholder = Source::placeholder(file);
    for (size_t at = 0; (at = text.find(placeholder, at)) != std::string::npos; at += paths[file].size())
      text.replace(at + 1, placeholder.size() - 2, paths[file]);
  }
  return text;
}

Handover::Handover(const Source& source) : text(source.text) {
  for (const Source& unit : source.linked) paths.aliases.merge(linked.emplace_back(unit).paths.aliases);
  Strings file_paths;
  for (const Source::File& file : source.files) {
    const std::string folder = folder_of(file.path);
    if (file.stand_in) {
      file_paths.push_back(alias_for(file.path, memory_file()));
    } else if (!source.folders.empty() && folder.find_first_of("\"\\\n") != std::string::npos) {
      file_paths.push_back(alias_for(folder, open_folder(folder)) + file.path.substr(folder.size()));
    } else {
      file_paths.push_back(file.path);
    }
  }
  for (size_t i = 0; i < source.files.size(); ++i) {
    if (const auto& stand_in = source.files[i].stand_in)
      fill_memory_file(file_paths[i], with_paths(*stand_in, file_paths));
  }
  if (!source.folders.empty()) text = with_paths(text, file_paths);

  for (const std::string& folder : source.folders) {
    std::error_code problem;
    const std::string path = std::filesystem::canonical(path_from(folder, "."), problem);
    if (!problem && std::filesystem::is_directory(path, problem))
      options.push_back("-I" + (fits_in_an_option(path) ? path : alias_for(path, open_folder(path))));
  }
  if (!source.is_shadowed) return;
  working_folder_ = std::filesystem::current_path();
  std::filesystem::current_path(folder_without_headers);
}

Handover::~Handover() {
  std::error_code ignored;
  if (!working_folder_.empty()) std::filesystem::current_path(working_folder_, ignored);
}

std::string Handover::alias_for(const std::string& path, Descriptor descriptor) {
  std::string alias = path_of(descriptors_.emplace_back(std::move(descriptor)));
  paths.aliases[alias] = path;
  return alias;
}

}  // namespace clrun
