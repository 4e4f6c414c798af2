#include "core/platform/wildcards.hpp"

#include <regex>

namespace clrun {

bool matches_wildcards(const std::string& pattern, const std::string& text) {
  std::string expression = std::regex_replace(pattern, std::regex(R"([.+(){}|^$\\])"), R"(\$&)");
  for (const auto& [wildcard, meaning] : {std::pair{R"(\*)", ".*"}, {R"(\?)", "."}, {R"(\[!)", "[^"}})
    expression = std::regex_replace(expression, std::regex(wildcard), meaning);
  try {
    return std::regex_match(text, std::regex(expression, std::regex::icase));
  } catch (const std::regex_error&) {
    // A bracket that is not closed.
    return false;
  }
}

}  // namespace clrun
