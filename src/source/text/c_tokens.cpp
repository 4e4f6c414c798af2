#include "source/text/c_tokens.hpp"

#include <algorithm>

#include "core/base/text.hpp"
#include "source/text/c_text.hpp"

namespace clrun {
namespace {

/// A text with its continued lines joined.
class Joined {
 public:
  explicit Joined(std::string_view original) {
    size_t done = 0;
    for (size_t at = 0; (at = original.find('\\', at)) != std::string_view::npos; ++at) {
      const size_t end = original.find_first_not_of(" \t", at + 1);
      if (end == std::string_view::npos || original[end] != '\n') continue;
      text.append(original.substr(done, at - done));
      done = end + 1;
      joints_.push_back({text.size(), done - text.size()});
    }
    text.append(original.substr(done));
  }

  [[nodiscard]] size_t original_offset(size_t offset) const {
    const auto next = std::ranges::upper_bound(joints_, offset, {}, &Joint::offset);
    return offset + (next == joints_.begin() ? 0 : (next - 1)->removed);
  }

  std::string text;

 private:
  struct Joint {
    size_t offset;
    size_t removed;  ///< Up to here.
  };
  std::vector<Joint> joints_;
};

/// The end of a number as the preprocessor sees it, such as 1.5e-3f; `at` if none starts there.
size_t end_of_number(std::string_view text, size_t at) {
  const size_t digit = at + (text[at] == '.' ? 1 : 0);
  if (digit == text.size() || text[digit] < '0' || text[digit] > '9') return at;
  const auto is_sign_of_exponent = [&](size_t i) {
    return (text[i] == '+' || text[i] == '-') && std::string_view("eEpP").find(text[i - 1]) != std::string_view::npos;
  };
  size_t end = digit;
  while (end < text.size() && (is_name_character(text[end]) || text[end] == '.' || is_sign_of_exponent(end))) ++end;
  return end;
}

size_t end_of_token(std::string_view text, size_t at) {
  if (text.substr(at, 2) == "##") return at + 2;
  size_t end = end_of_number(text, at);
  while (end < text.size() && is_name_character(text[end])) ++end;
  if (end > at) return end;
  end = std::max(at + 1, skip_comment_or_literal(text, at));
  // A lone quote, as in an #error, reaches to the end of its line.
  return text[end - 1] == '\n' ? end - 1 : end;
}

}  // namespace

TokenizedC tokenize_c(std::string_view text) {
  const Joined joined(text);
  text = joined.text;
  TokenizedC all;
  CTokens* line = nullptr;  // Where the tokens of the present line go, once it has one.
  size_t last_end = 0;
  for (size_t at = 0; at < text.size();) {
    if (text[at] == '\n') line = nullptr;
    const size_t comment_end = text[at] == '/' ? skip_comment_or_literal(text, at) : at;
    if (comment_end > at || static_cast<unsigned char>(text[at]) <= ' ') {
      at = std::max(at + 1, comment_end);
    } else if (line == nullptr && text[at] == '#') {
      line = &all.directives.emplace_back();
      ++at;
    } else {
      if (line == nullptr) line = &all.code;
      const size_t end = end_of_token(text, at);
      line->push_back({std::string(text.substr(at, end - at)), joined.original_offset(at),
                       joined.original_offset(end - 1) + 1, at > last_end});
      at = last_end = end;
    }
  }
  std::erase_if(all.directives, [](const CTokens& directive) { return directive.empty(); });
  return all;
}

size_t closing_bracket(const CTokens& tokens, size_t open) {
  int depth = 0;
  for (; open < tokens.size(); ++open) {
    const char c = tokens[open].text[0];
    if (c == '(' || c == '[' || c == '{') ++depth;
    if ((c == ')' || c == ']' || c == '}') && --depth == 0) break;
  }
  return open;
}

std::string spelling_of(const CTokens& tokens, size_t first, size_t end) {
  std::string text;
  for (size_t i = first; i < end; ++i)
    text.append(i > first && tokens[i].follows_space ? " " : "").append(tokens[i].text);
  return text;
}

}  // namespace clrun
