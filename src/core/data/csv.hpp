#pragma once

#include <optional>
#include <string>

#include "core/data/array.hpp"

namespace clrun {

/// Reads a table of numbers as values of `type`. Commas, semicolons, tabs, bars or spaces separate them; titles and a
/// header above the numbers, comments and empty rows are passed over.
Array parse_csv(std::string_view text, const Type& type);

/// One row for each element of a flat array, else for each run of the last axis.
std::string format_csv(const Layout& layout, const std::byte* data, char separator);

/// A warning if a line that parse_csv() leaves out as a heading may be data.
std::optional<std::string> warning_about_heading(std::string_view text);

}  // namespace clrun
