#include "capture/atomic_lists.hpp"

#include <algorithm>
#include <map>
#include <set>
#include <utility>

#include "source/text/definitions.hpp"

namespace clrun {
namespace {

/// Follows the results of atomics through assignments, in any order and whatever the scope of a name.
class Tickets {
 public:
  void add_function(CTokens body) { bodies_.push_back(std::move(body)); }

  Strings lists() {
    for (size_t known = SIZE_MAX; std::exchange(known, names_.size()) != names_.size();) {
      for (const CTokens& body : bodies_) {
        for (size_t at = 1; at + 2 < body.size(); ++at) take(body, at);
      }
    }
    return lists_;
  }

 private:
  /// Where the expression that starts at `at` ends.
  static size_t end_of_value(const CTokens& code, size_t at) {
    for (; at < code.size() && !contains({";", ",", ")", "]", "}"}, code[at].text); ++at) {
      if (contains({"(", "[", "{"}, code[at].text)) at = closing_bracket(code, at);
    }
    return std::min(at, code.size());
  }

  [[nodiscard]] bool has_ticket(const CTokens& code, size_t first, size_t end) const {
    for (size_t at = first; at < end; ++at) {
      const std::string name = lowercase(code[at].text);
      const bool is_call = at + 1 < end && code[at + 1] == "(";
      if (is_call ? name.starts_with("atom_") || name.starts_with("atomic_") : names_.contains(code[at].text))
        return true;
    }
    return false;
  }

  /// Looks at what the token at `at` may be assigned.
  void take(const CTokens& code, size_t at) {
    const std::string& name = code[at].text;
    if (!is_identifier(name) || code[at - 1] == ".") return;
    if (name.starts_with("vstore") && code[at + 1] == "(") {
      const size_t offset = end_of_value(code, at + 2) + 1;
      const size_t pointer = end_of_value(code, offset) + 1;
      if (pointer < code.size() && has_ticket(code, offset, end_of_value(code, pointer)))
        add_once(lists_, code[pointer].text);
    }
    const size_t end_of_index = code[at + 1] == "[" ? closing_bracket(code, at + 1) : at;
    size_t equals = end_of_index + 1;
    while (equals + 2 < code.size() && code[equals] == ".") equals += 2;
    if (equals < code.size() && code[equals] == "+") ++equals;
    if (equals + 1 >= code.size() || code[equals] != "=" || code[equals + 1] == "=") return;
    if (has_ticket(code, at + 1, end_of_index)) add_once(lists_, name);
    if (has_ticket(code, equals + 1, end_of_value(code, equals + 1))) names_.insert(name);
  }

  std::vector<CTokens> bodies_;
  std::set<std::string> names_;
  Strings lists_;
};

}  // namespace

Strings lists_filled_through_atomics(const KeptProgram& program, const std::string& kernel) {
  std::multimap<std::string, CTokens> functions;
  const auto add = [&](const std::string& text) {
    const CTokens code = tokenize_c(text).code;
    for (const Definition& each : definitions_in(code))
      functions.emplace(each.name, CTokens(code.begin() + static_cast<ptrdiff_t>(each.first),
                                           code.begin() + static_cast<ptrdiff_t>(each.end)));
  };
  for (const KeptSource& source :
       program.form == KeptProgram::Form::sources ? program.sources : std::vector<KeptSource>()) {
    add(source.text);
    std::ranges::for_each(source.headers, add, &spool::NamedText::text);
  }
  Tickets tickets;
  for (Strings reached{kernel}; !reached.empty();) {
    const auto function = functions.find(reached.back());
    if (function == functions.end()) {
      reached.pop_back();
      continue;
    }
    for (const CToken& token : function->second) reached.push_back(token.text);
    tickets.add_function(std::move(functions.extract(function).mapped()));
  }
  return tickets.lists();
}

}  // namespace clrun
