#pragma once

#include <string>

#include "data/array.hpp"

namespace clrun {

/// Reads a table of numbers as values of `type`. Commas, semicolons, tabs, bars or spaces separate them; titles and a
/// header above the numbers, comments and empty rows are passed over.
Array parse_csv(std::string_view text, const Type& type);

/// One row for each element of a flat array, else for each run of the last axis.
std::string format_csv(const Layout& layout, const std::byte* data, char separator);

}  // namespace clrun
