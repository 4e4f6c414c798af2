#pragma once

#include <memory>
#include <optional>

#include "core/base/error.hpp"
#include "source/text/c_tokens.hpp"

namespace clrun {

/// A source, a header, or the code in a job.
class UserText {
 public:
  /// `starts` has the place of each line.
  UserText(std::string whole, std::vector<FilePlace> starts);

  /// Lines count from 0 here, and columns from 1.
  [[nodiscard]] size_t offset_at(size_t line, size_t column) const;
  [[nodiscard]] size_t line_of(size_t offset) const;
  [[nodiscard]] FilePlace place_of(size_t offset) const;
  /// The start of the line that holds one offset, and the end of that which holds another.
  [[nodiscard]] std::pair<size_t, size_t> lines_around(size_t from, size_t to) const;

  const std::string text;
  const uint64_t digest;
  const TokenizedC tokens;

 private:
  std::vector<FilePlace> starts_;
  std::vector<size_t> line_offsets_;
};

/// Some tokens of a UserText.
struct Stretch {
  std::shared_ptr<const UserText> text;  ///< Null if there are none.
  size_t first = 0, end = 0;

  /// All that lie between two offsets.
  static Stretch all_between(const std::shared_ptr<const UserText>& text, size_t from, size_t to);
  /// Those between two offsets. There are none unless they could stand in brackets, and no directive is among them.
  static Stretch between(const std::shared_ptr<const UserText>& text, size_t from, size_t to);

  explicit operator bool() const { return text != nullptr; }
  [[nodiscard]] size_t from() const { return text->tokens.code[first].from; }
  [[nodiscard]] size_t to() const { return text->tokens.code[end - 1].to; }
  [[nodiscard]] std::string spelling() const { return spelling_of(text->tokens.code, first, end); }
  [[nodiscard]] Stretch part(size_t own_first, size_t own_end) const { return {text, own_first, own_end}; }
  [[nodiscard]] bool overlaps(const Stretch& other) const {
    return text == other.text && first < other.end && other.first < end;
  }
};

}  // namespace clrun
