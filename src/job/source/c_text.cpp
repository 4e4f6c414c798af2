#include "job/source/c_text.hpp"

#include <algorithm>
#include <utility>

#include "base/text.hpp"

namespace clrun {
namespace {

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
  const Strings words = words_of(head);
  // A pointer to constants can change itself. Macros for the qualifier, such as CONSTANT_AS, have it in their name.
  const std::string type =
      head.substr(0, head.find_last_of(" \t\n*", head.find_last_not_of(" \t\n", head.find_first_of("[,") - 1)) + 1);
  const bool is_constant = type.find("const", type.rfind('*') + 1) != std::string::npos;
  const bool only_names_a_type =
      head.ends_with('}') || (words.size() == 2 && contains({"struct", "union", "enum"}, words[0]));
  return words.size() > 1 && !is_constant && !only_names_a_type && head.find('(') >= head.find('[') &&
         !contains(words, "typedef") && !contains(words, "sampler_t");
}

}  // namespace

void blank(std::string& text, size_t from, size_t to) {
  for (size_t i = from; i < std::min(to, text.size()); ++i) text[i] = text[i] == '\n' ? '\n' : ' ';
}

size_t skip_comment_or_literal(std::string_view text, size_t at) {
  const std::string_view start = text.substr(at, 2);
  if (start == "//") return std::min(text.find('\n', at), text.size());
  if (start == "/*") return std::min(text.find("*/", at + 2), text.size() - 2) + 2;
  if (text[at] != '"' && text[at] != '\'') return at;
  size_t end = at + 1;
  while (end < text.size() && text[end] != text[at] && text[end] != '\n') end += text[end] == '\\' ? 2U : 1U;
  return std::min(end + 1, text.size());
}

std::string without_comments(std::string text) {
  for (size_t at = 0; at < text.size();) {
    const size_t end = skip_comment_or_literal(text, at);
    if (text[at] == '/') blank(text, at, end);
    at = std::max(at + 1, end);
  }
  return text;
}

bool may_keep_state(const std::string& text) {
  std::string outer;  // The statement so far at program scope.
  std::string inner;  // And inside braces.
  int depth = 0;
  for (const char c : bare_code(text)) {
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
      if (declares_variable(std::exchange(outer, ""))) return true;
    } else if (const std::string statement = std::exchange(inner, ""); statement.find("static") != std::string::npos) {
      if (contains(words_of(statement), "static") && declares_variable(statement)) return true;
    }
  }
  return false;
}

}  // namespace clrun
