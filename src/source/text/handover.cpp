#include "source/text/handover.hpp"

#include <algorithm>

#include "core/base/files.hpp"
#include "core/platform/system.hpp"

namespace clrun {

const Source::File* CompilerPaths::file_called(const Source& source, std::string name) const {
  for (const auto& [alias, path] : aliases) {
    // Debug information leaves out the folders that a path shares with the working folder.
    const std::string whole = path_in(folder_without_headers, name);
    if (whole == alias || whole.starts_with(alias + "/")) name = path + whole.substr(alias.size());
  }
  for (const Source& unit : source.linked) {
    if (const Source::File* file = file_called(unit, name)) return file;
  }
  if (source.folders.empty() || name.find_first_of("/\\") == std::string::npos) return nullptr;
  const auto file = std::ranges::find(source.files, path_from_root(name, *source.disk), &Source::File::path);
  return file == source.files.end() ? nullptr : &*file;
}

std::string CompilerPaths::restored(std::string text) const {
  for (const auto& [alias, path] : aliases) {
    for (size_t at = 0; (at = text.find(alias, at)) != std::string::npos; ++at) {
      if (!is_name_character(text[at + alias.size()])) text.replace(at, alias.size(), path);
    }
  }
  return text;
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
  if (source.folders.empty()) return;
  Strings file_paths;
  std::map<size_t, const Descriptor*> stand_ins;
  for (const Source::File& file : source.files) {
    if (file.stand_in) stand_ins[file_paths.size()] = &descriptors_.emplace_back(with_steady_number(memory_file()));
    file_paths.push_back(file.stand_in
                             ? alias_for(file.path, descriptors_.back())
                             : path_in(alias_for_folder(folder_of(file.path), *source.disk), name_of_file(file.path)));
  }
  for (const auto& [index, file] : stand_ins)
    require_success(write_at(*file, 0, with_paths(source.files[index].stand_in.value_or(""), file_paths)),
                    "write a file in memory");
  text = with_paths(text, file_paths);
  for (const std::string& folder : source.folders) {
    const std::string path = source.disk->real_path(folder);
    if (source.disk->facts_of(path).is_folder) options.push_back("-I" + alias_for_folder(path, *source.disk));
  }
  // Under Wine, a header's path may have no drive. A compiler for Windows then looks for it in these folders.
  if (is_windows && std::ranges::any_of(file_paths, [](const std::string& path) { return path.starts_with('/'); }))
    options.emplace_back("-I/");
  if (!source.is_shadowed) return;
  working_folder_ = std::filesystem::current_path();
  std::filesystem::current_path(folder_without_headers);
}

Handover::~Handover() {
  std::error_code ignored;
  if (!working_folder_.empty()) std::filesystem::current_path(working_folder_, ignored);
}

std::string Handover::options_for_driver() const {
  return join(options, " ", [](const std::string& option) {
    return option.find(' ') == std::string::npos ? option : fmt::format(R"(-I "{}")", option.substr(2));
  });
}

std::string Handover::alias_for(const std::string& path, const Descriptor& descriptor) {
  // Some drivers compile in another process.
  descriptor.pass_to_children();
  std::string alias = path_of(descriptor);
  if (alias != path) paths.aliases[alias] = path;
  return alias;
}

std::string Handover::alias_for_folder(const std::string& path, Disk& disk) {
  const auto known = std::ranges::find_if(paths.aliases, [&](const auto& alias) { return alias.second == path; });
  return known != paths.aliases.end() ? known->first
                                      : alias_for(path, descriptors_.emplace_back(with_steady_number(disk.open(path))));
}

}  // namespace clrun
