#pragma once

#include <string>

namespace clrun {

/// The file that all jobs of a capture extend. It is the user's, so clrun only ever adds to it.
constexpr const char* rules_name = "rules.jsonc";

/// Unless the folder has one.
void start_rules(const std::string& folder);

/// False if it has that rule already.
bool add_rule(const std::string& folder, const std::string& rule, const std::string& reason);

}  // namespace clrun
