#pragma once

#include <deque>
#include <functional>

#include "core/platform/disk.hpp"
#include "source/text/macros.hpp"

namespace clrun {

/// A text that a compiler may read.
struct SourceText {
  /// A header's name where it is spelt out, in an #include or a __has_include.
  struct Reference {
    size_t from;
    size_t to;
    size_t target;         ///< The index of the text that it means.
    bool driver_finds_it;  ///< By that name, from a file in this one's folder.
    bool is_in_folders;    ///< The first that a search of folders() alone gives.
  };

  std::string name;  ///< As the user knows it.
  std::string path;  ///< From the root; empty for a job's own code.
  std::string folder;
  std::string text;  ///< Out of its raw strings.
  bool was_wrapped = false;
  bool is_included = false;
  bool computes_a_name = false;
  TokenizedC tokens;
  std::vector<Reference> references;
};

/// Finds every header that a program may read, and maybe more: it follows the #includes of all branches, and takes one
/// that is written with macros for each name that they could make.
class HeaderSearch {
 public:
  using Relocate = std::function<std::string(const std::string& path)>;

  /// "x.h" is looked for beside the file that names it, then in `folders`, then in `last_folders`. For <x.h> the first
  /// two change places.
  /// See BuildSpec for `relocate`.
  HeaderSearch(const Strings& folders, const Strings& last_folders, Relocate relocate, Disk& disk = local_disk());

  // Both return the index of the text.
  size_t add_file(const std::string& name);
  size_t add_code(const std::string& text, const std::string& folder);
  /// Adds all that the texts so far may include.
  void follow_includes();

  /// What the driver is to search, in order.
  [[nodiscard]] const Strings& folders() const { return folders_; }

  std::deque<SourceText> texts;
  Macros macros;
  bool uses_include_next = false;
  Strings missing;  ///< Files that would be read if they were there.
  /// Whether the driver may read a file that is not among `texts`.
  bool is_incomplete = false;
  /// Whether the working folder, where PoCL looks before any other, has a file that would be mistaken for a header.
  bool is_shadowed = false;

 private:
  struct Name {
    std::string text;
    bool is_quoted;
    size_t end;  ///< The index of the token after it.
  };
  struct Computed {
    size_t text;
    CTokens tokens;
    bool must_exist;
    bool is_understood = false;
  };

  static std::optional<Name> name_at(const CTokens& tokens, size_t at);
  [[nodiscard]] std::string located(const std::string& path) const { return relocate_ ? relocate_(path) : path; }
  [[nodiscard]] std::string located(const std::string& folder, std::string name) const;
  [[nodiscard]] std::optional<std::string> first_file(const Strings& folders, const std::string& name) const;
  size_t add(SourceText text);
  void scan(size_t index);
  /// A host has copies of the files in a folder of its own, without links.
  [[nodiscard]] bool is_in_copy_for_host(const std::string& name, const Strings& folders,
                                         const std::string& found) const;
  void scan_name(size_t index, const CTokens& tokens, bool must_exist);
  void follow(Computed& computed);
  /// Finds the headers that an #if asks for through a macro.
  void follow_conditions(size_t index);
  void note_shadow(const std::string& name, const std::optional<std::string>& meant, const std::string& own_folder);

  Relocate relocate_;
  Disk& disk_;
  Strings folders_;
  size_t first_folders_;
  std::map<std::string, size_t> by_path_;
  std::deque<Computed> computed_;
  bool wraps_has_include_ = false;  ///< Some macro does.
  size_t scanned_ = 0;
  size_t bytes_ = 0;
};

}  // namespace clrun
