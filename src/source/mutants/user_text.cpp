#include "source/mutants/user_text.hpp"

#include <algorithm>
#include <span>

#include "core/base/hash.hpp"

namespace clrun {

UserText::UserText(std::string whole, std::vector<FilePlace> starts)
    : text(std::move(whole)), digest(digest_of(text)), starts_(std::move(starts)) {
  line_offsets_.push_back(0);
  for (size_t at = 0; (at = text.find('\n', at)) != std::string::npos;) line_offsets_.push_back(++at);

  const TokenizedC all = tokenize_c(text);
  const auto add = [&](std::span<const CToken> own) {
    if (!own.empty()) regions_.push_back({tokens.size(), tokens.size() + own.size()});
    tokens.insert(tokens.end(), own.begin(), own.end());
  };
  auto done = all.code.begin();
  for (const CTokens& directive : all.directives) {
    const auto next = std::ranges::lower_bound(all.code, directive[0].from, {}, &CToken::from);
    add({std::exchange(done, next), next});
    if (directive[0] != "define" || directive.size() < 3) continue;
    const bool has_parameters = directive[2] == "(" && !directive[2].follows_space;
    add(std::span(directive).subspan(has_parameters ? std::min(closing_bracket(directive, 2) + 1, directive.size())
                                                    : 2));
  }
  add({done, all.code.end()});
}

const UserText::Region& UserText::region_of(size_t token) const {
  return *std::ranges::upper_bound(regions_, token, {}, &Region::end);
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

bool Stretch::is_whole() const {
  for (size_t at = first; at < end; ++at) {
    const char c = text->tokens[at].text[0];
    if (c == '(' || c == '[' || c == '{') at = closing_bracket(text->tokens, at);
    // With a comma they may be several arguments of a macro.
    if (at >= end || c == ')' || c == ']' || c == '}' || c == ',' || c == ';') return false;
  }
  return first < end;
}

}  // namespace clrun
