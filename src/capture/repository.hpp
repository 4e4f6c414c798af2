#pragma once

#include <optional>
#include <unordered_map>

#include "core/base/text.hpp"

namespace clrun {

/// The user's own files: those of the git repository that holds the working folder, less what it ignores, or else those
/// in and under that folder. Paths start at the root of the file system.
class Repository {
 public:
  /// A stretch of a program's text.
  struct Piece {
    std::string text;
    std::string file;    ///< That says the same, but for comments and spacing. Empty if there is none.
    Strings twins = {};  ///< Others that do.
  };

  /// A file that has changed after `since` is the program's own making; see FileFacts::changed.
  explicit Repository(int64_t since = INT64_MAX) : since_(since) {}

  const Strings& files();
  bool has(const std::string& path);
  /// A text, cut where the text of a file starts or ends. What is only comments is left out.
  std::vector<Piece> pieces_of(const std::string& text);
  /// Empty if no file with that ending holds just these bytes.
  std::string file_with(std::string_view bytes, std::string_view ending);

 private:
  /// A file as it is without comments and white space.
  struct Gist {
    std::string path;
    size_t size;
    uint64_t digest;
  };

  void read_gists();
  /// The longest that `gist` starts with, and how long that is.
  std::pair<Strings, size_t> files_at_start_of(std::string_view gist);
  [[nodiscard]] bool is_original(const std::string& path) const;

  int64_t since_;
  std::optional<Strings> files_;
  std::optional<std::unordered_multimap<std::string, Gist>> gists_;  ///< By their first characters.
};

}  // namespace clrun
