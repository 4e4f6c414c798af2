#include "source/text/c_text.hpp"

#include <algorithm>
#include <utility>

#include "core/base/text.hpp"
#include "source/text/c_tokens.hpp"

namespace clrun {
namespace {

/// Turns a part of a text into spaces, but keeps its line breaks.
void blank(std::string& text, size_t from, size_t to) {
  for (size_t i = from; i < std::min(to, text.size()); ++i) text[i] = text[i] == '\n' ? '\n' : ' ';
}

/// With comments, literals and directives blanked.
std::string bare_code(std::string text) {
  for (size_t at = 0; at < text.size();) {
    const size_t end = skip_comment_or_literal(text, at);
    blank(text, at, end);
    at = std::max(at + 1, end);
  }
  for (size_t at = 0; (at = text.find('#', at)) != std::string::npos;) {
    size_t end = at;
    do {
      end = std::min(text.find('\n', end + 1), text.size());
    } while (end < text.size() && trim(std::string_view(text).substr(at, end - at)).ends_with('\\'));
    blank(text, at, end);
  }
  return text;
}

/// Whether a statement declares a variable that can change. What stands in its braces has been left out.
bool declares_variable(std::string_view statement) {
  std::string head = lowercase(trim(statement.substr(0, statement.find('='))));
  for (size_t at = 0; (at = head.find("__attribute", at)) != std::string::npos;)
    head.erase(at, std::min(head.find("))", at), head.size()) - at + 2);
  head = trim(head);
  const Strings words = words_of(head);
  // Sources that also serve CUDA or Metal have C++ in other branches.
  for (const char* word : {"typedef", "sampler_t", "extern", "using", "operator"}) {
    if (contains(words, word)) return false;
  }
  // A pointer to constants can change itself. Macros for the qualifier, such as CONSTANT_AS, have it in their name.
  const std::string type =
      head.substr(0, head.find_last_of(" \t\n*", head.find_last_not_of(" \t\n", head.find_first_of("[,") - 1)) + 1);
  const bool is_constant = type.find("const", type.rfind('*') + 1) != std::string::npos;
  const bool only_names_a_type =
      head.ends_with('}') || (words.size() == 2 && contains({"struct", "union", "enum"}, words[0]));
  return words.size() > 1 && !is_constant && !only_names_a_type && head.find('(') >= head.find('[');
}

/// Only such a variable can be in the global address space, wherever a macro hides that it is static or at program
/// scope.
bool declares_global_variable(const CTokens& tokens) {
  for (size_t at = 0; at + 3 < tokens.size(); ++at) {
    const bool starts = (tokens[at] == "global" || tokens[at] == "__global") && is_identifier(tokens[at + 1].text);
    if (starts && is_identifier(tokens[at + 2].text) && (tokens[at + 3] == "=" || tokens[at + 3] == ";")) return true;
  }
  return false;
}

}  // namespace

size_t skip_comment_or_literal(std::string_view text, size_t at) {
  const std::string_view start = text.substr(at, 2);
  if (start == "//") return std::min(text.find('\n', at), text.size());
  if (start == "/*") return std::min(text.find("*/", at + 2), text.size() - 2) + 2;
  if (text[at] != '"' && text[at] != '\'') return at;
  size_t end = at + 1;
  while (end < text.size() && text[end] != text[at] && text[end] != '\n') end += text[end] == '\\' ? 2U : 1U;
  return std::min(end + 1, text.size());
}

bool unwrap_raw_strings(std::string& text) {
  size_t outside_from = 0;
  for (size_t at = 0; at < text.size();) {
    const size_t open = text.compare(at, 2, "R\"") == 0 && (at == 0 || !is_name_character(text[at - 1]))
                            ? text.find('(', at)
                            : std::string::npos;
    if (open == std::string::npos) {
      at = std::max(at + 1, skip_comment_or_literal(text, at));
      continue;
    }
    const std::string closing = fmt::format("){}\"", text.substr(at + 2, open - at - 2));
    blank(text, outside_from, open + 1);
    outside_from = std::min(text.find(closing, open), text.size());
    at = outside_from + closing.size();
  }
  if (outside_from > 0) blank(text, outside_from, text.size());
  return outside_from > 0;
}

bool may_keep_state(const std::string& text) {
  const TokenizedC tokens = tokenize_c(text);
  if (declares_global_variable(tokens.code) || std::ranges::any_of(tokens.directives, declares_global_variable))
    return true;
  std::string outer;  // The statement so far at program scope.
  std::string inner;  // And inside braces.
  int depth = 0;
  bool has_variable = false;
  bool is_part_of_a_body = false;  // A header may be included inside a function.
  for (const char c : bare_code(text)) {
    if (depth == 0 && c == '(') is_part_of_a_body |= contains({"if", "for", "while", "switch"}, trim(outer));
    if (c == '{' || c == '}') {
      depth += c == '{' ? 1 : -1;
      if (c == '{' && contains(words_of(inner), "static") && declares_variable(inner)) return true;
      inner.clear();
      const bool ends_function = depth == 0 && trim(outer).ends_with(')') && outer.find('=') == std::string::npos &&
                                 !trim(outer).starts_with("typedef");
      if (depth == 0) outer += " {}";
      if (ends_function) outer.clear();
    } else if (c != ';') {
      (depth == 0 ? outer : inner).push_back(c);
    } else if (depth == 0) {
      if (contains(words_of(outer), "static") && declares_variable(outer)) return true;
      has_variable |= declares_variable(std::exchange(outer, ""));
    } else if (const std::string statement = std::exchange(inner, ""); statement.find("static") != std::string::npos) {
      if (contains(words_of(statement), "static") && declares_variable(statement)) return true;
    }
  }
  return has_variable && !is_part_of_a_body;
}

}  // namespace clrun
