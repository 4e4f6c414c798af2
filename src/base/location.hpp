#pragma once

#include <memory>
#include <string>

#include "base/error.hpp"

namespace clrun {

struct TextFile {
  std::string path;
  std::string text;
};

/// A place in a file that the user wrote. Without a file it stands for the command line.
struct Location {
  std::shared_ptr<const TextFile> file;
  size_t offset = 0;

  [[nodiscard]] size_t line() const;
  [[nodiscard]] size_t column() const;
  /// "file:line:column"
  [[nodiscard]] std::string text() const;

  template <class... Args>
  [[noreturn]] void refuse(fmt::format_string<Args...> format, Args&&... args) const {
    clrun::refuse("{}: {}", text(), fmt::format(format, std::forward<Args>(args)...));
  }

  /// Runs code that knows no places, and puts this one in front of what it throws.
  template <class Action>
  decltype(auto) blame(const Action& action) const {
    try {
      return action();
    } catch (const Error& error) {
      raise(error.status(), "{}: {}", text(), error.what());
    }
  }
};

/// Two indented lines: `line`, or the part of it around `offset`, and a caret under that place.
std::string excerpt(std::string_view line, size_t offset);

}  // namespace clrun
