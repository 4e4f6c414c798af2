#pragma once

#include <string>

namespace clrun {

/// Whether all of `text` matches a pattern with *, ? and [a-z], in any letter case.
bool matches_wildcards(const std::string& pattern, const std::string& text);

}  // namespace clrun
