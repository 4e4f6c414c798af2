#pragma once

#include <string>
#include <vector>

namespace clrun {

/// Whether all of `text` matches a pattern with *, ? and [a-z], in any letter case.
bool matches_wildcards(const std::string& pattern, const std::string& text);

/// The paths that a word of the command line stands for. It is just one where the shell has expanded it.
std::vector<std::string> paths_meant_by(const std::string& word);

}  // namespace clrun
