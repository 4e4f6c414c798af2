#include "source/mutants/user_text.hpp"

#include <algorithm>

#include "core/base/hash.hpp"

namespace clrun {

UserText::UserText(std::string whole, std::vector<FilePlace> starts)
    : text(std::move(whole)), digest(digest_of(text)), tokens(tokenize_c(text)), starts_(std::move(starts)) {
  line_offsets_.push_back(0);
  for (size_t at = 0; (at = text.find('\n', at)) != std::string::npos;) line_offsets_.push_back(++at);
}

size_t UserText::offset_at(size_t line, size_t column) const {
  return line < line_offsets_.size() ? line_offsets_[line] + column - 1 : text.size();
}

size_t UserText::line_of(size_t offset) const {
  return static_cast<size_t>(std::ranges::upper_bound(line_offsets_, offset) - line_offsets_.begin()) - 1;
}

FilePlace UserText::place_of(size_t offset) const {
  FilePlace place = starts_.at(line_of(offset));
  place.column += offset - line_offsets_[line_of(offset)];
  return place;
}

std::pair<size_t, size_t> UserText::lines_around(size_t from, size_t to) const {
  return {line_offsets_[line_of(from)], std::min(text.find('\n', to), text.size())};
}

Stretch Stretch::all_between(const std::shared_ptr<const UserText>& text, size_t from, size_t to) {
  const CTokens& code = text->tokens.code;
  const auto index_at = [&](size_t offset) {
    return static_cast<size_t>(std::ranges::lower_bound(code, offset, {}, &CToken::from) - code.begin());
  };
  return {text, index_at(from), index_at(to)};
}

Stretch Stretch::between(const std::shared_ptr<const UserText>& text, size_t from, size_t to) {
  const CTokens& code = text->tokens.code;
  Stretch stretch = all_between(text, from, to);
  const auto is_inside = [&](const CTokens& directive) { return directive[0].from > from && directive[0].from < to; };
  if (stretch.first >= stretch.end || stretch.from() != from || stretch.to() != to ||
      std::ranges::any_of(text->tokens.directives, is_inside))
    return {};
  for (size_t at = stretch.first; at < stretch.end; ++at) {
    const char c = code[at].text[0];
    if (c == '(' || c == '[' || c == '{') at = closing_bracket(code, at);
    // With a comma they may be several arguments of a macro.
    if (at >= stretch.end || c == ')' || c == ']' || c == '}' || c == ',' || c == ';') return {};
  }
  return stretch;
}

}  // namespace clrun
