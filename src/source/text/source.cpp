#include "source/text/source.hpp"

#include <algorithm>
#include <charconv>

#include "core/base/files.hpp"
#include "core/base/hash.hpp"
#include "core/base/limits.hpp"
#include "source/text/c_text.hpp"
#include "source/text/definitions.hpp"

namespace clrun {
namespace {

constexpr std::string_view line_label = "clrun-line-";

Strings last_folders_of(const BuildSpec& program, const std::string& job_path) {
  Strings folders{folder_of(job_path)};
  for (const Path& source : program.sources) folders.push_back(folder_of(source.path));
  // With "extends", another file may have given the program.
  for (const Path& source : program.sources) folders.push_back(folder_of(source.location.place().file));
  if (!program.code.empty()) folders.push_back(folder_of(program.code[0].location.place().file));
  return folders;
}

/// Drivers take few options that read a file, such as -include, but they might.
bool may_read_files(const Strings& options) {
  return std::ranges::any_of(options, [](const std::string& option) { return option.starts_with("-i"); });
}

struct Edit {
  size_t end;
  std::string text;
};
/// By their starts, the last first.
using Edits = std::map<size_t, Edit, std::greater<>>;

class Assembler {
 public:
  Assembler(const BuildSpec& program, const std::string& defines, const SourceUse& use)
      : program_(program),
        use_(use),
        search_(program.include_folders, last_folders_of(program, use.job.path), program.relocate, use.job.disk) {
    source_.disk = &use.job.disk;
    search_.add_code(defines + definitions_among(program.options), folder_of(use.job.path));
    for (const std::string_view line :
         use.preamble.empty() ? std::vector<std::string_view>() : split(use.preamble, '\n'))
      add_line(line, use.job.place_at(0), line);
    const std::vector<std::string_view> define_lines = split(defines, '\n');
    for (size_t i = 0; i < program.defines.size(); ++i) {
      const FilePlace place = program.defines[i].location.place();
      add_line(define_lines[i], {place.file, place.line}, define_lines[i]);
    }
    for (const Path& file : program.sources)
      pieces_.push_back(file.location.blame([&] { return search_.add_file(file.path); }));
    if (!program.code.empty()) {
      std::string code = join(program.code, "\n", [](const CodeLines& piece) { return piece.text; });
      std::erase(code, '\r');
      pieces_.push_back(search_.add_code(code, folder_of(program.code[0].location.place().file)));
    }
    search_.follow_includes();
  }

  Source finish() && {
    source_.parameter_types = DeclaredTypes(search_).of_parameters(use_.kernels);
    if (use_.spells_out_opaque_types) spell_out_opaque_types();
    source_.is_incomplete = search_.is_incomplete || may_read_files(program_.options);
    // A header that was not found may call any kernel.
    if (use_.empties_other_kernels && !source_.is_incomplete) empty_other_kernels();
    for (size_t index = 0; use_.edits_for && index < search_.texts.size(); ++index) {
      for (const TextEdit& edit : use_.edits_for(search_.texts[index].text))
        edits_[index].try_emplace(edit.from, Edit{edit.to, ""}).first->second.text += edit.text;
    }
    for (const SourceText& text : search_.texts) {
      file_of_text_.push_back(source_.files.size());
      if (!text.path.empty()) source_.files.push_back({text.name, text.path, text.text, std::nullopt});
    }
    for (const size_t piece : pieces_) add_piece(piece);
    add_stand_ins();
    if (std::ranges::any_of(search_.texts,
                            [](const SourceText& text) { return text.is_included || text.computes_a_name; }))
      source_.folders = search_.folders();
    source_.missing = search_.missing;
    source_.is_shadowed = search_.is_shadowed;
    return std::move(source_);
  }

 private:
  void add_line(std::string_view line, FilePlace start, std::string_view written) {
    source_.text.append(line).push_back('\n');
    source_.lines.push_back({std::move(start), std::string(written)});
  }

  void empty_other_kernels() {
    for (size_t index = 0; index < search_.texts.size(); ++index) {
      for (const size_t start : starts_of_idle_kernels(search_.texts[index], search_.texts, use_.kernels))
        edits_[index][start] = {start, " return;"};
    }
  }

  /// PoCL takes a type for an image if its name starts like one, so a macro renames such a typedef throughout. Only
  /// sampler_t itself will do for a sampler, so that replaces the typedef wherever it declares something.
  void spell_out_opaque_types() {
    for (TypeName& type : source_.parameter_types) {
      if (type.kind == TypeName::Kind::image && !search_.macros.has(type.name)) {
        add_line(fmt::format("#define {0} {1}{0}", type.name, renamed_image_prefix), use_.job.place_at(0), "");
        type.name.insert(0, renamed_image_prefix);
      }
      for (size_t index = 0; type.kind == TypeName::Kind::sampler && index < search_.texts.size(); ++index) {
        spell_out_sampler(type.name, search_.texts[index].tokens.code, edits_[index]);
        for (const CTokens& directive : search_.texts[index].tokens.directives) {
          if (directive[0] == "define" && directive.size() > 2)
            spell_out_sampler(type.name, {directive.begin() + 2, directive.end()}, edits_[index]);
        }
      }
    }
  }

  static void spell_out_sampler(const std::string& name, const CTokens& tokens, Edits& edits) {
    for (size_t at = 0; at + 1 < tokens.size(); ++at) {
      if (tokens[at].text == name && is_identifier(tokens[at + 1].text))
        edits[tokens[at].from] = {tokens[at].to, "sampler_t"};
    }
  }

  /// A text as the driver is to read it. Its lines keep their numbers.
  [[nodiscard]] std::string edited(size_t index) {
    const SourceText& text = search_.texts[index];
    Edits edits = edits_[index];
    for (const SourceText::Reference& reference : text.references) {
      // #include_next goes on from the folder in which the driver has found a header.
      if (!search_.uses_include_next || !reference.is_in_folders)
        edits[reference.from] = {reference.to, Source::placeholder(file_of_text_[reference.target])};
    }
    std::string result = text.text;
    for (auto [from, edit] : edits) {
      for (size_t at = from; at < edit.end; ++at) edit.text += result[at] == '\n' ? "\\\n" : "";
      result.replace(from, edit.end - from, edit.text);
    }
    return result;
  }

  [[nodiscard]] std::vector<FilePlace> starts_of_code() const {
    std::vector<FilePlace> starts;
    for (const CodeLines& piece : program_.code) {
      FilePlace start = piece.location.place();
      // In the job, each line of a string follows the two characters of an escaped line end.
      for (const std::string_view line : split(piece.text, '\n')) {
        starts.push_back(start);
        start.column += line.size() + 2;
      }
    }
    return starts;
  }

  /// Sources are joined, so that one may end what another has begun. But #pragma once knows a file only if it is
  /// included, and only then does a macro find a header beside it.
  void add_piece(size_t index) {
    SourceText& text = search_.texts[index];
    const bool is_code = text.path.empty();
    const std::vector<FilePlace> starts = is_code ? starts_of_code() : std::vector<FilePlace>();
    const auto start_of = [&](size_t line) { return is_code ? starts[line] : FilePlace{text.name, line + 1}; };
    if (!is_code && (text.is_included || text.computes_a_name || use_.is_linked)) {
      text.is_included = true;
      return add_line("#include " + Source::placeholder(file_of_text_[index]), start_of(0), "");
    }
    add_line(Source::line_directive(source_.lines.size() + 1), start_of(0), "");
    source_.text += edited(index) + "\n";
    size_t number = 0;
    for (const std::string_view line : split(text.text, '\n'))
      source_.lines.push_back({start_of(number++), std::string(line)});
    source_.pieces.push_back({text.text, source_.lines.size() - number, number});
  }

  void add_stand_ins() {
    const auto leads_astray = [&](const SourceText::Reference& reference) {
      return !reference.driver_finds_it || source_.files[file_of_text_[reference.target]].stand_in;
    };
    for (bool added = true; std::exchange(added, false);) {
      for (size_t index = 0; index < search_.texts.size(); ++index) {
        const SourceText& text = search_.texts[index];
        if (!text.is_included || text.path.empty() || source_.files[file_of_text_[index]].stand_in) continue;
        if (!text.was_wrapped && edits_[index].empty() && std::ranges::none_of(text.references, leads_astray)) continue;
        source_.files[file_of_text_[index]].stand_in = edited(index);
        added = true;
      }
    }
  }

  const BuildSpec& program_;
  const SourceUse& use_;
  HeaderSearch search_;
  std::map<size_t, Edits> edits_;  ///< For each text.
  std::vector<size_t> pieces_;
  std::vector<size_t> file_of_text_;
  Source source_;
};

}  // namespace

void Source::append_line(std::string_view line) {
  // The empty line ends a last line that is continued.
  text += fmt::format("\n{}\n", line);
  lines.insert(lines.end(), 2, Line(lines.back()));
}

uint64_t Source::digest_of_headers() const {
  uint64_t digest = 0;
  for (const std::string& folder : folders) digest = mix(digest, disk->real_path(folder));
  for (const File& file : files)
    digest = folders.empty() ? 0 : mix(mix(digest, file.path), digest_of(file.stand_in.value_or(file.text)));
  for (const Source& unit : linked)
    digest = mix(mix(digest, unit.text + unit.options_to_link), unit.digest_of_headers());
  return digest;
}

bool Source::is_current() const {
  if (!std::ranges::all_of(linked, &Source::is_current)) return false;
  return folders.empty() || std::ranges::all_of(files, [&](const File& file) {
           if (!is_file(file.path, *disk)) return false;
           std::string now = read_text(file.path, limits::source_bytes, *disk);
           unwrap_raw_strings(now);
           return now == file.text;
         });
}

bool Source::may_keep_state() const {
  if (compiled) return compiled->has_variables;
  if (std::ranges::any_of(linked, &Source::may_keep_state)) return true;
  return clrun::may_keep_state(text) || (!folders.empty() && std::ranges::any_of(files, [](const File& file) {
           return clrun::may_keep_state(file.text);
         }));
}

bool Source::mentions(std::string_view part) const {
  const auto has_it = [&](const auto& each) { return each.text.find(part) != std::string::npos; };
  return std::ranges::any_of(lines, has_it) || std::ranges::any_of(files, has_it) ||
         std::ranges::any_of(linked, [&](const Source& unit) { return unit.mentions(part); });
}

Strings Source::file_names() const {
  Strings names = names_of(files);
  append(names, missing);
  for (const Source& unit : linked) append(names, unit.file_names());
  return names;
}

Strings Source::paths() const {
  Strings all;
  for (const File& file : files) all.push_back(file.path);
  return all;
}

std::string Source::placeholder(size_t file) { return fmt::format("\"clrun-file-{}\"", file); }

std::string Source::line_directive(size_t line) { return fmt::format("#line 1 \"{}{}\"", line_label, line); }

size_t Source::line_in_text(std::string_view name, size_t line) {
  // NVIDIA's and Oclgrind's logs pass over #line, and have a name of their own for the text.
  size_t before = 0;
  if (const size_t at = name.rfind(line_label); at != std::string_view::npos)
    std::from_chars(name.data() + at + line_label.size(), name.data() + name.size(), before);
  return before + line;
}

std::string definitions_among(const Strings& options) {
  std::string lines;
  for (std::string option : options) {
    if (!option.starts_with("-D")) continue;
    if (const size_t equals = option.find('='); equals != std::string::npos) option[equals] = ' ';
    lines += fmt::format("#define {}\n", option.substr(2));
  }
  return lines;
}

Source assemble_source(const BuildSpec& program, const std::string& defines, const SourceUse& use) {
  return Assembler(program, defines, use).finish();
}

}  // namespace clrun
