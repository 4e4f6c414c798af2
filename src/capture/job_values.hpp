#pragma once

#include "core/data/type.hpp"
#include "core/protocol/json_value.hpp"

namespace clrun {

/// One element, so that a job reads back the same values.
JsonValue json_value(const Type& type, std::string_view bytes);

}  // namespace clrun
