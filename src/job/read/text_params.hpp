#pragma once

#include "job/read/reader.hpp"

namespace clrun {

/// Whether a member of "params" is written as {"text": ...}.
inline bool is_text_param(const Json& param) { return param.kind == Json::Kind::object; }

/// A value for a text param: a string, or a number as it is spelt.
Syntax read_text_value(const Json& json);

/// Gives each text param of a job's JSON its value, from `overrides` if it is there, and puts that in place of every
/// ${NAME}.
void fill_in_texts(Json& root, const std::vector<Param>& overrides);

}  // namespace clrun
