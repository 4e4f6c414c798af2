#pragma once

#include "core/protocol/json_value.hpp"

// Gives the members of a captured `job` the kernel of one that has been captured `now`.
namespace clrun {

/// With the names of stored files as seen from the folder above.
JsonValue seen_from_above(JsonValue json, const std::string& folder);

/// How many more of the job's arguments the program now gives under the same name than at the same place.
int lead_of_names(const JsonValue& job, const JsonValue& now);

/// Returns the job's text. If there are as many parameters as before, arguments keep their places unless
/// `follows_names`.
std::string with_program_of(JsonValue job, const JsonValue& now, bool follows_names);

}  // namespace clrun
