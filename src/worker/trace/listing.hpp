#pragma once

#include "source/tree/read_program.hpp"

namespace clrun {

/// The lines that a user has written of a program, numbered through all its files.
class Listing {
 public:
  explicit Listing(const ReadProgram& program);

  /// For an offset of the preprocessed text. What a macro has made is on the line of its use.
  std::optional<size_t> line_at(size_t offset);
  [[nodiscard]] const Source::Line& operator[](size_t line) const { return lines_.at(line); }
  /// Of the start of that line; with no file if there is none.
  FilePlace place_at(size_t offset);

 private:
  void add(const Source& source);

  const ReadProgram& program_;
  std::vector<Source::Line> lines_;
  std::map<std::tuple<std::string, size_t, size_t>, size_t> by_start_;
  std::map<size_t, std::optional<size_t>> known_;
};

}  // namespace clrun
