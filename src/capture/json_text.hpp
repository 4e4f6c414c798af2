#pragma once

#include "core/base/text.hpp"
#include "core/data/type.hpp"
#include "core/protocol/encoding.hpp"

// The pieces of a job's text, laid out as a person would.

namespace clrun {

std::string json_member(std::string_view name, std::string_view value);
/// On one line if it is short.
std::string json_object(const Strings& members);
/// With a line for each member.
std::string json_block(const Strings& members);
/// One item stands for itself.
std::string json_list(const Strings& items);
std::string json_extents(const std::vector<size_t>& extents);
/// One element, so that a job reads back the same values.
std::string json_value(const Type& type, std::string_view bytes);

}  // namespace clrun
