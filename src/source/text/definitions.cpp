#include "source/text/definitions.hpp"

#include <algorithm>
#include <map>

namespace clrun {

std::vector<Definition> definitions_in(const CTokens& code) {
  std::vector<Definition> definitions;
  std::string name;
  // What ends in a bracket before a function's name, such as the use of a macro, is no part of that function.
  size_t after_other = 0;
  for (size_t first = 0, at = 0; at < code.size(); ++at) {
    if (code[at] == "(" && at > first) name = code[at - 1].text;
    const bool is_other = code[at] == "{" || (code[at] == "(" && name != "__attribute__");
    if (is_other && code[at] == "(") first = std::max(first, after_other);
    const bool is_body = code[at] == "{" && at > first && code[at - 1] == ")" && name != "__attribute__";
    if (code[at] == "(" || code[at] == "{") at = std::min(closing_bracket(code, at), code.size() - 1);
    if (is_other) after_other = at + 1;
    if (is_body) definitions.push_back({name, first, at + 1});
    if (is_body || code[at] == ";") first = at + 1;
  }
  return definitions;
}

std::vector<size_t> starts_of_idle_kernels(const SourceText& text, const std::deque<SourceText>& all,
                                           const Strings& launched) {
  std::vector<Definition> idle = definitions_in(text.tokens.code);
  const CTokens& code = text.tokens.code;
  std::erase_if(idle, [&](const Definition& each) {
    return contains(launched, each.name) || !contains({"kernel", "__kernel"}, code[each.first].text);
  });
  if (idle.empty() || contains(launched, "")) return {};
  std::map<std::string, size_t> uses;
  for (const SourceText& each : all) {
    for (const CToken& token : each.tokens.code) ++uses[token.text];
    for (const CTokens& directive : each.tokens.directives) {
      for (const CToken& token : directive) ++uses[token.text];
    }
  }
  // Pasting can make any name, a macro may rename a kernel, and a pragma may have to come first in a block.
  if (uses.contains("##") || uses.contains("_Pragma")) return {};
  std::vector<size_t> starts;
  for (const Definition& each : idle) {
    const auto open = std::find(code.begin() + static_cast<ptrdiff_t>(each.first), code.end(), "{");
    if (uses[each.name] != 1 || open + 1 >= code.end()) continue;
    // With a directive or a macro in its heading, it may go by another name. Nor may any column change.
    const auto text_between = [&](size_t from, size_t to) {
      return std::string_view(text.text).substr(from, to - from);
    };
    const bool follows_end = each.first == 0 || code[each.first - 1] == ";" || code[each.first - 1] == "}";
    const bool is_plain =
        follows_end && text_between(code[each.first].from, open[1].from).find('#') == std::string_view::npos;
    if (is_plain && text_between(open->to, open[1].from).find('\n') != std::string_view::npos)
      starts.push_back(open->to);
  }
  return starts;
}

}  // namespace clrun
