#pragma once

#include <filesystem>
#include <list>

#include "core/platform/descriptor.hpp"
#include "source/text/source.hpp"

namespace clrun {

/// A place in a program, with its line as the user wrote it.
struct SourcePlace {
  FilePlace place;
  std::string line;
  size_t column = 1;  ///< In `line`. That of `place` differs for code in a job.
};

/// The paths by which a compiler has reached the files of a Source.
class CompilerPaths {
 public:
  /// The user's place for one that the compiler names. Nothing if it is in no text of theirs.
  [[nodiscard]] std::optional<SourcePlace> locate(const Source& source, const std::string& name, size_t line,
                                                  size_t column) const;
  /// Whether the compiler means the main text by a name.
  [[nodiscard]] bool is_main_text(const Source& source, const std::string& name) const;
  /// Null if it means no file of the user's.
  [[nodiscard]] const Source::File* file_called(const Source& source, std::string name) const;

  /// A text of the compiler's, with the true paths.
  [[nodiscard]] std::string restored(std::string text) const;

  /// The true path of a file or a folder for each that stood for one.
  std::map<std::string, std::string> aliases;
};

/// Makes a Source readable to a compiler in this process, for as long as this lives. On Linux nothing is written to the
/// disk: a stand-in is a file in memory, and a folder goes by a descriptor that its disk has lent. So no path has a
/// space or a quote, which crash some drivers there.
class Handover {
 public:
  explicit Handover(const Source& source);
  Handover(const Handover&) = delete;
  Handover& operator=(const Handover&) = delete;
  ~Handover();

  [[nodiscard]] std::string options_for_driver() const;

  std::string text;
  Strings options;
  CompilerPaths paths;
  std::list<Handover> linked;

 private:
  std::string alias_for(const std::string& path, const Descriptor& descriptor);
  std::string alias_for_folder(const std::string& path, Disk& disk);

  std::list<Descriptor> descriptors_;
  std::filesystem::path working_folder_;  ///< To go back to, if it has been left.
};

/// A text of a Source with the path of each file in place of its placeholder.
std::string with_paths(std::string text, const Strings& paths);

}  // namespace clrun
