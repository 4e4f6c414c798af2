#include "capture/kept_program.hpp"

#include <algorithm>
#include <filesystem>

#include "core/base/files.hpp"
#include "core/base/limits.hpp"
#include "job/compiler_options.hpp"
#include "source/text/c_text.hpp"
#include "source/text/headers.hpp"
#include "source/text/source.hpp"

namespace clrun {
namespace {

namespace fs = std::filesystem;

/// Without "." and "..", and with no slash at its end.
fs::path plain_path(const fs::path& path) {
  const fs::path plain = (path / "").lexically_normal().parent_path();
  return plain.empty() ? "." : plain;
}

bool holds(const fs::path& folder, const fs::path& path) {
  return std::ranges::mismatch(folder, path).in1 == folder.end();
}

/// Copies the part of the file system that a source reads. Files keep their places relative to each other, so nearly
/// every #include finds what it found. The others, such as those from the root, are rewritten.
class Mirror {
 public:
  /// `folders` are searched in order. The headers that were given as texts are in the first.
  Mirror(const std::string& text, const Strings& words, const Strings& folders)
      : search_(folders, {}, nullptr), given_(folders[0]) {
    search_.add_code(definitions_among(words), folders[0]);
    main_ = search_.add_code(text, folders[0]);
    search_.follow_includes();
    for (const SourceText& each : search_.texts) {
      if (!each.path.empty()) files_.push_back(plain_path(each.name));
    }
    for (const std::string& folder : folders) {
      if (is_used(folder) && std::ranges::count(folders_, fs::path(folder)) == 0) folders_.emplace_back(folder);
    }
    for (const fs::path& file : files_) add_to_tree(file.parent_path());
    for (const fs::path& folder : folders_) add_to_tree(folder);
  }

  [[nodiscard]] KeptSource keep(const Strings& words) const {
    KeptSource kept{rewritten(search_.texts[main_], "."), {}, {}, {}, false};
    for (const SourceText& each : search_.texts) {
      kept.may_keep_state |= may_keep_state(each.text);
      if (each.path.empty()) continue;
      kept.headers.push_back(
          {place_of(each.name).generic_string(), rewritten(each, place_of(each.name).parent_path())});
      kept.origins.push_back(real_path(each.path));
    }
    for (const fs::path& folder : folders_) kept.folders.push_back(place_of(folder).generic_string());
    for (const std::string& word : words) kept.words.push_back(relocated(word));
    return kept;
  }

 private:
  static std::string name_in(const SourceText& text, const SourceText::Reference& reference) {
    return text.text.substr(reference.from + 1, reference.to - reference.from - 2);
  }

  [[nodiscard]] bool computes_names() const { return std::ranges::any_of(search_.texts, &SourceText::computes_a_name); }

  [[nodiscard]] bool is_used(const fs::path& folder) const {
    for (const SourceText& text : search_.texts) {
      for (const SourceText::Reference& reference : text.references) {
        const fs::path name = name_in(text, reference);
        if (name.is_relative() && plain_path(folder / name) == plain_path(search_.texts[reference.target].name))
          return true;
      }
    }
    return (computes_names() || search_.uses_include_next) &&
           std::ranges::any_of(files_, [&](const fs::path& file) { return holds(folder, file); });
  }

  void add_to_tree(const fs::path& folder) {
    has_given_ |= holds(given_, folder);
    if (holds(given_, folder)) return;
    if (root_.empty()) root_ = folder;
    while (!holds(root_, folder)) root_ = root_.parent_path();
  }

  [[nodiscard]] fs::path place_of(const fs::path& path) const {
    if (holds(given_, plain_path(path))) return plain_path(path).lexically_relative(given_);
    return plain_path((has_given_ ? "include" : ".") / plain_path(path).lexically_relative(root_));
  }

  /// Whether a name, in a file of the folder `own`, leads to that place of the tree.
  [[nodiscard]] bool leads_to(const fs::path& name, const fs::path& own, const fs::path& target) const {
    std::vector<fs::path> folders{own};
    for (const fs::path& folder : folders_) folders.push_back(place_of(folder));
    for (const fs::path& folder : folders) {
      const fs::path place = plain_path(folder / name);
      if (std::ranges::any_of(files_, [&](const fs::path& file) { return place_of(file) == place; }))
        return place == target;
    }
    return false;
  }

  [[nodiscard]] std::string rewritten(const SourceText& text, const fs::path& own) const {
    std::string result = text.text;
    for (auto reference = text.references.rbegin(); reference != text.references.rend(); ++reference) {
      const fs::path target = place_of(search_.texts[reference->target].name);
      if (leads_to(name_in(text, *reference), own, target)) continue;
      result.replace(reference->from, reference->to - reference->from,
                     fmt::format("\"{}\"", target.lexically_relative(plain_path(own / ".")).string()));
    }
    return result;
  }

  /// A macro may hold the path of a header or of its folder, of which an #include makes a name.
  [[nodiscard]] std::string relocated(std::string word) const {
    const size_t start = word.find('/');
    if (!computes_names() || !word.starts_with("-D") || start == std::string::npos) return word;
    const size_t size = word.find_last_not_of("\"\\>/") + 1 - start;
    const fs::path path = plain_path(word.substr(start, size));
    if (word.find_first_not_of("\"\\<", word.find('=') + 1) != start ||
        std::ranges::none_of(files_, [&](const fs::path& file) { return holds(path, file); }))
      return word;
    return word.replace(start, size, place_of(path).generic_string());
  }

  HeaderSearch search_;
  size_t main_ = 0;
  fs::path given_;
  bool has_given_ = false;
  std::vector<fs::path> files_, folders_;
  fs::path root_;  ///< The deepest folder that holds all the others.
};

}  // namespace

KeptSource keep_source(const spool::Program& program, const std::string& scratch) {
  for (const spool::NamedText& header : program.headers) {
    const fs::path path = plain_path(fs::path(scratch) / header.name);
    if (!holds(scratch, path)) refuse("a header that it was given is called {}", header.name);
    fs::create_directories(path.parent_path());
    write_file(path.generic_string(), {header.text});
  }
  // Drivers look in the working folder before any that the options name.
  Strings folders{scratch, program.working_folder};
  Strings words;
  for (const std::string& word : compiler_words_in(program.options)) {
    if (word.starts_with("-I")) {
      folders.push_back(plain_path(fs::path(program.working_folder) / word.substr(2)).generic_string());
    } else if (word != "-cl-kernel-arg-info") {
      words.push_back(word);
    }
  }
  KeptSource kept = Mirror(program.text, words, folders).keep(words);
  fs::remove_all(scratch);
  return kept;
}

std::vector<KeptSource> keep_sources(const BuildSpec& program, const std::string& job_path) {
  // No header was given as a text, and nothing lies under a file.
  Strings folders{real_path(job_path)};
  std::string text;
  for (const Path& source : program.sources) {
    std::string piece = read_text(source.path, limits::source_bytes);
    unwrap_raw_strings(piece);
    text += piece + "\n";
    add_once(folders, real_path(folder_of(source.path)));
  }
  for (const CodeLines& code : program.code) text += code.text + "\n";
  for (const std::string& folder : program.include_folders) add_once(folders, real_path(folder));
  Strings words = program.options;
  for (const Define& define : program.defines) words.push_back(fmt::format("-D{}={}", define.name, define.spelling));
  std::vector<KeptSource> sources{Mirror(text, words, folders).keep(words)};
  for (const BuildSpec& unit : program.linked) sources.push_back(keep_sources(unit, job_path)[0]);
  return sources;
}

}  // namespace clrun
