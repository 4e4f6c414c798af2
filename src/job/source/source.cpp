#include "job/source/source.hpp"

#include <algorithm>

#include "base/files.hpp"
#include "base/limits.hpp"
#include "job/source/c_text.hpp"

namespace clrun {
namespace {

constexpr size_t none = std::string_view::npos;

/// If a text holds C++ raw strings, blanks everything but their insides. Lines and columns stay as they were.
std::string unwrapped(std::string text) {
  size_t outside_from = 0;
  for (size_t at = 0; at < text.size();) {
    const size_t open =
        text.compare(at, 2, "R\"") == 0 && (at == 0 || !is_name_character(text[at - 1])) ? text.find('(', at) : none;
    if (open == none) {
      at = std::max(at + 1, skip_comment_or_literal(text, at));
      continue;
    }
    const std::string closing = fmt::format("){}\"", text.substr(at + 2, open - at - 2));
    blank(text, outside_from, open + 1);
    outside_from = std::min(text.find(closing, open), text.size());
    at = outside_from + closing.size();
  }
  if (outside_from > 0) blank(text, outside_from, text.size());
  return text;
}

/// What follows "#name" in a line, if it is that directive.
std::optional<std::string_view> directive(std::string_view line, std::string_view name) {
  line = trim(line);
  if (!line.starts_with('#') || !trim(line.substr(1)).starts_with(name)) return std::nullopt;
  return trim(trim(line.substr(1)).substr(name.size()));
}

class Assembler {
 public:
  Assembler(const BuildSpec& program, const std::string& job_path)
      : program_(program), job_folder_(folder_of(job_path)) {}

  /// `origins` has an entry for each line of `text`.
  void add_text(const std::string& text, const std::vector<Source::Line>& origins, const std::string& folder) {
    const std::string code = without_comments(text);
    const std::vector<std::string_view> lines = split(text, '\n');
    const std::vector<std::string_view> code_lines = split(code, '\n');
    for (size_t i = 0; i < lines.size(); ++i) {
      const std::optional<std::string_view> included = directive(code_lines[i], "include");
      if (!included && directive(code_lines[i], "pragma") != "once") {
        add_line(lines[i], origins[i]);
        continue;
      }
      // The directive goes, but a comment on its line may begin or end on another.
      const size_t start = code_lines[i].find('#');
      add_line(lines[i].substr(0, start), origins[i]);
      if (included) add_include(*included, origins[i], folder);
      add_line(lines[i].substr(start + trim(code_lines[i]).size()), origins[i]);
    }
  }

  void add_file(const std::string& path) {
    const std::string text = unwrapped(read_text(path, limits::source_bytes));
    const std::string code = without_comments(text);
    const std::vector<std::string_view> lines = split(code, '\n');
    const size_t file = file_number(path);
    std::vector<Source::Line> origins;
    while (origins.size() < lines.size()) origins.push_back({file, origins.size() + 1});
    const bool once =
        std::ranges::any_of(lines, [](std::string_view line) { return directive(line, "pragma") == "once"; });

    open_files_.push_back(file);
    if (once) add_line(fmt::format("#ifndef CLRUN_ONCE_{}", file), origins[0]);
    if (once) add_line(fmt::format("#define CLRUN_ONCE_{}", file), origins[0]);
    add_text(text, origins, folder_of(path));
    if (once) add_line("#endif", origins.back());
    open_files_.pop_back();
  }

  size_t file_number(const std::string& path) {
    const auto known = std::ranges::find_if(
        source.names, [&](const std::string& name) { return name == path || same_file(name, path); });
    if (known != source.names.end()) return static_cast<size_t>(known - source.names.begin());
    source.names.push_back(path);
    return source.names.size() - 1;
  }

  void add_line(std::string_view line, const Source::Line& origin) {
    source.text.append(line).push_back('\n');
    source.lines.push_back(origin);
    if (source.text.size() > limits::source_bytes)
      refuse("the program and its includes are larger than {}, the limit", bytes_text(limits::source_bytes));
  }

  Source source;

 private:
  void add_include(std::string_view target, const Source::Line& origin, const std::string& folder) {
    if (const Define* macro = find_named(program_.defines, target)) target = trim(macro->spelling);
    if (target.size() < 3 || (target[0] != '"' && target[0] != '<')) {
      source.has_unseen_includes = true;
      return add_line(fmt::format("#include {}", target), origin);
    }
    const std::string name(target.substr(1, target.size() - 2));
    Strings folders = program_.include_folders;
    folders.insert(target[0] == '"' ? folders.begin() : folders.end(), folder);
    folders.push_back(job_folder_);
    for (const std::string& candidate : folders) {
      const std::string path = path_from(candidate, name);
      if (!is_file(path)) continue;
      // Inside itself, a header is empty: that is what its guard is for.
      if (std::ranges::find(open_files_, file_number(path)) == open_files_.end()) add_file(path);
      return;
    }
    // The line may be in a branch that is not compiled, so it is for the compiler to object.
    add_line(fmt::format("#error \"{} was not found; add its folder to the job's include\"", name), origin);
  }

  const BuildSpec& program_;
  std::string job_folder_;
  std::vector<size_t> open_files_;
};

}  // namespace

FilePlace Source::place_of(size_t line, size_t column) const {
  const Line& origin = lines[line - 1];
  return {names[origin.file], origin.number, origin.first_column + column - 1};
}

Source assemble_source(const BuildSpec& program, const std::string& defines, const std::string& job_path) {
  Assembler assembler(program, job_path);
  const size_t job = assembler.file_number(job_path);
  const std::vector<std::string_view> define_lines = split(defines, '\n');
  for (size_t i = 0; i < program.defines.size(); ++i)
    assembler.add_line(define_lines[i], {job, program.defines[i].location.place().line});
  for (const Path& source : program.sources) source.location.blame([&] { assembler.add_file(source.path); });

  Strings code;
  std::vector<Source::Line> origins;
  for (const CodeLines& piece : program.code) {
    std::erase(code.emplace_back(piece.text), '\r');
    const FilePlace start = piece.location.place();
    Source::Line origin{job, start.line, start.column};
    // In the job, each line of a string follows the two characters of an escaped line end.
    for (const std::string_view line : split(code.back(), '\n')) {
      origins.push_back(origin);
      origin.first_column += line.size() + 2;
    }
  }
  if (!code.empty()) assembler.add_text(unwrapped(join(code, "\n")), origins, folder_of(job_path));
  return std::move(assembler.source);
}

}  // namespace clrun
