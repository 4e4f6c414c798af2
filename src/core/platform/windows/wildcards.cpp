#include "core/platform/wildcards.hpp"

#include <algorithm>
#include <filesystem>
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

std::vector<std::string> paths_meant_by(const std::string& word) {
  const std::filesystem::path pattern(word);
  if (word.find_first_of("*?") == std::string::npos) return {word};
  std::vector<std::string> paths;
  std::error_code ignored;
  for (const auto& entry : std::filesystem::directory_iterator("." / pattern.parent_path(), ignored)) {
    const std::filesystem::path name = entry.path().filename();
    if (matches_wildcards(pattern.filename().string(), name.string()))
      paths.push_back((pattern.parent_path() / name).generic_string());
  }
  std::ranges::sort(paths);
  return paths.empty() ? std::vector{word} : paths;
}

}  // namespace clrun
