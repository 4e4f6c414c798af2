#include "source/text/stray_doubles.hpp"

#include <algorithm>
#include <cctype>
#include <set>
#include <span>

#include "source/text/c_tokens.hpp"

namespace clrun {
namespace {

bool is_number(const std::string& text) {
  return std::isdigit(static_cast<unsigned char>(text[text.size() > 1 && text[0] == '.' ? 1 : 0])) != 0;
}

bool is_double_literal(const std::string& text) {
  const std::string lower = lowercase(text);
  if (!is_number(text) || lower.ends_with('f') || lower.ends_with('h')) return false;
  return lower.find_first_of(lower.starts_with("0x") ? "p" : ".e") != std::string::npos;
}

/// Whether a token may be left out by a condition, other than the guard of a header.
bool is_conditional(const CToken& token, const TokenizedC& text) {
  std::vector<bool> open;
  for (size_t i = 0; i < text.directives.size() && text.directives[i][0].from < token.from; ++i) {
    const CTokens& directive = text.directives[i];
    const bool is_guard =
        directive[0] == "ifndef" && i + 1 < text.directives.size() &&
        spelling_of(text.directives[i + 1], 0, text.directives[i + 1].size()) == "define " + directive.back().text;
    if (directive[0].text.starts_with("if")) open.push_back(!is_guard);
    if (directive[0] == "endif" && !open.empty()) open.pop_back();
  }
  return std::ranges::count(open, true) > 0;
}

class DoubleFinder {
 public:
  /// Learns the macros that are no more than such a literal. False if the text names a double.
  bool learn(const TokenizedC& text) {
    const auto is_double = [](const CToken& token) {
      return token.text.starts_with("double") && token.text.size() <= 8;
    };
    for (const CTokens& directive : text.directives) {
      if (std::ranges::any_of(directive, is_double)) return false;
      if (directive.size() == 3 && directive[0] == "define" && is_double_literal(directive[2].text))
        doubles_.insert(directive[1].text);
    }
    return std::ranges::none_of(text.code, is_double);
  }

  [[nodiscard]] const CToken* first_in(const TokenizedC& text) const {
    const CToken* found = first_in(text.code, text);
    for (const CTokens& directive : text.directives) {
      if (found == nullptr && directive[0] == "define" && directive.size() > 3) found = first_in(directive, text);
    }
    return found;
  }

 private:
  [[nodiscard]] bool is_double(const CToken& token) const {
    return is_double_literal(token.text) || doubles_.contains(token.text);
  }

  /// One that is only assigned, cast or combined with other literals is made a float by the compiler.
  [[nodiscard]] const CToken* first_in(const CTokens& tokens, const TokenizedC& text) const {
    const auto is_operator = [&](size_t at) {
      return tokens[at].text.size() == 1 && std::string_view("+-*/").find(tokens[at].text) != std::string_view::npos;
    };
    const auto is_variable = [&](size_t at) {
      return is_identifier(tokens[at].text) && !is_double(tokens[at]) && tokens[at] != "return";
    };
    for (size_t at = 2; at < tokens.size(); ++at) {
      if (!is_double(tokens[at]) || (tokens[at - 1] == ")" && tokens[at - 2] == "float")) continue;
      const bool follows = is_operator(at - 1) && (is_variable(at - 2) || tokens[at - 2] == "]");
      const bool updates = tokens[at - 1] == "=" && is_operator(at - 2);
      const bool leads = at + 2 < tokens.size() && is_operator(at + 1) && is_variable(at + 2);
      if ((follows || updates || leads || meets_brackets(tokens, at)) && !is_conditional(tokens[at], text))
        return &tokens[at];
    }
    return nullptr;
  }

  /// As in 0.5 * (a + b), or sqrt(a) / 3.0
  [[nodiscard]] bool meets_brackets(const CTokens& tokens, size_t at) const {
    const auto holds_variable = [&](size_t open) {
      const auto inside = std::span(tokens).subspan(open, closing_bracket(tokens, open) - open);
      return std::ranges::any_of(inside,
                                 [&](const CToken& token) { return is_identifier(token.text) && !is_double(token); });
    };
    const Strings operators{"+", "-", "*", "/"};
    if (at + 2 < tokens.size() && contains(operators, tokens[at + 1].text) && tokens[at + 2] == "(" &&
        holds_variable(at + 2))
      return true;
    if (!contains(operators, tokens[at - 1].text) || tokens[at - 2] != ")") return false;
    size_t open = at - 2;
    for (int depth = 1; depth > 0 && open > 0;) {
      --open;
      depth += tokens[open] == ")" ? 1 : tokens[open] == "(" ? -1 : 0;
    }
    const bool is_cast = open + 4 == at && tokens[open + 1] == "float";
    return tokens[open] == "(" && !is_cast && holds_variable(open);
  }

  std::set<std::string> doubles_{"M_E",    "M_LOG2E", "M_LOG10E", "M_LN2",      "M_LN10",  "M_PI",     "M_PI_2",
                                 "M_PI_4", "M_1_PI",  "M_2_PI",   "M_2_SQRTPI", "M_SQRT2", "M_SQRT1_2"};
};

}  // namespace

std::optional<std::string> stray_double_in(const Source& source) {
  if (source.compiled) return std::nullopt;
  // The lines of the main text as the user wrote them, then the headers.
  std::vector<TextFile> texts{{"", join(source.lines, "\n", [](const Source::Line& line) { return line.text; })}};
  for (const Source::File& file : source.files) texts.emplace_back(file.name, file.text);
  DoubleFinder finder;
  std::vector<TokenizedC> tokens;
  for (const TextFile& text : texts) {
    if (!finder.learn(tokens.emplace_back(tokenize_c(text.text)))) return std::nullopt;
  }
  for (size_t i = 0; i < texts.size(); ++i) {
    const CToken* found = finder.first_in(tokens[i]);
    if (found == nullptr) continue;
    FilePlace place = texts[i].place_at(found->from);
    if (i == 0) {
      const FilePlace& start = source.lines[place.line - 1].start;
      place = {start.file, start.line, start.column + place.column - 1};
    }
    const std::string cure = is_number(found->text)          ? "write " + found->text + "f"
                             : found->text.starts_with("M_") ? "write " + found->text + "_F"
                                                             : "end its value in f";
    return fmt::format(
        "{}: {} is a double, so the arithmetic around it is done in double, which is slow on most GPUs and missing on "
        "some; {}",
        place.text(), found->text, cure);
  }
  return std::nullopt;
}

}  // namespace clrun
