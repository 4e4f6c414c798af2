#pragma once

#include <string_view>

namespace clrun {

/// The text of job.schema.json.
std::string_view job_schema();

}  // namespace clrun
