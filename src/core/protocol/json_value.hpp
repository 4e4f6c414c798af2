#pragma once

#include <nlohmann/json.hpp>
#include <string>

// All JSON is written through these. Jobs have a reader of their own, which keeps the place of each value.
namespace clrun {

using JsonValue = nlohmann::ordered_json;

std::string json_line(const JsonValue& json);
/// With a line for each value.
std::string json_file_text(const JsonValue& json);
/// Laid out as a person writes a job. `depth` is that of the value within the job.
std::string job_text(const JsonValue& json, size_t depth = 0);

/// A job writes a list of one as that one.
inline JsonValue one_or_list(const JsonValue& list) { return list.size() == 1 ? list[0] : list; }

}  // namespace clrun
