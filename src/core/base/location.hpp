#pragma once

#include <memory>
#include <string>
#include <vector>

#include "core/base/error.hpp"
#include "core/platform/disk.hpp"

namespace clrun {

/// Where the user has written a part of a text that a program has put together. What follows the part, up to the next
/// one, has the place of its end.
struct Provenance {
  size_t offset = 0;
  size_t length = 0;
  FilePlace place;
  bool operator==(const Provenance&) const = default;
};

class TextFile {
 public:
  TextFile(std::string file_path, std::string file_text, Disk& its_disk = local_disk(),
           std::vector<Provenance> its_parts = {});

  /// Takes no longer in a long file than in a short one.
  [[nodiscard]] FilePlace place_at(size_t offset) const;

  const std::string path;
  const std::string text;
  Disk& disk;                           ///< Where the paths that it names are.
  const std::vector<Provenance> parts;  ///< In order. None if the user has written the text as it is.

 private:
  std::vector<FilePlace> milestones_;  ///< At even distances, without the file's name.
};

/// A place in a file that the user wrote. Without a file it stands for the command line.
struct Location {
  std::shared_ptr<const TextFile> file;
  size_t offset = 0;

  [[nodiscard]] Disk& disk() const { return file ? file->disk : local_disk(); }
  [[nodiscard]] FilePlace place() const { return file ? file->place_at(offset) : FilePlace{}; }

  template <class... Args>
  [[noreturn]] void raise(Status status, fmt::format_string<Args...> format, Args&&... args) const {
    throw Error(status, place(), fmt::format(format, std::forward<Args>(args)...));
  }

  template <class... Args>
  [[noreturn]] void refuse(fmt::format_string<Args...> format, Args&&... args) const {
    raise(Status::invalid, format, std::forward<Args>(args)...);
  }

  /// Runs code that knows no places, and puts this one in front of what it throws.
  template <class Action>
  decltype(auto) blame(const Action& action) const {
    try {
      return action();
    } catch (const Error& error) {
      raise(error.status(), "{}", error.what());
    }
  }
};

/// Two indented lines: `line`, or the part of it around `offset`, and a caret under that place.
std::string excerpt(std::string_view line, size_t offset);

}  // namespace clrun
