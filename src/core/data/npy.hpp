#pragma once

#include <optional>
#include <string>

#include "core/data/array.hpp"

namespace clrun {

/// Reads NumPy's format, in either byte order and either axis order. Complex numbers and records give a last axis of
/// their values; records need the struct that they are `wanted` as.
Array parse_npy(std::string_view bytes, const std::optional<Type>& wanted);
/// The layout of that, from the header alone.
Layout npy_layout(std::string_view bytes, const std::optional<Type>& wanted);

/// Lanes become a last axis, and a struct a record with one entry for each of its values.
std::string format_npy(const Layout& layout, const std::byte* data);
/// What that has before the values.
std::string npy_header(const Layout& layout);

}  // namespace clrun
