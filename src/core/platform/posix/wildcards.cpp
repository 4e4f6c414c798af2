#include "core/platform/wildcards.hpp"

#include <fnmatch.h>

namespace clrun {

bool matches_wildcards(const std::string& pattern, const std::string& text) {
  return fnmatch(pattern.c_str(), text.c_str(), FNM_CASEFOLD) == 0;
}

std::vector<std::string> paths_meant_by(const std::string& word) { return {word}; }

}  // namespace clrun
