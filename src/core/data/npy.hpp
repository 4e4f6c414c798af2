#pragma once

#include <functional>
#include <optional>
#include <string>

#include "core/data/array.hpp"
#include "core/platform/disk.hpp"

namespace clrun {

/// Reads NumPy's format, in either byte order and either axis order. Complex numbers and records give a last axis of
/// their values; records need the struct that they are `wanted` as.
Array parse_npy(std::string_view bytes, const std::optional<Type>& wanted);
/// The layout of that, from the header alone.
Layout npy_layout(std::string_view bytes, const std::optional<Type>& wanted);
/// Where its values start, if their bytes are those of elements of `type` in row-major order.
std::optional<size_t> start_of_elements(std::string_view bytes, const Type& type);

/// Lanes become a last axis, and a struct a record with one entry for each of its values.
std::string format_npy(const Layout& layout, const std::byte* data);
/// The same, in parts that are not copied where they need not be.
void write_npy(const Layout& layout, const std::byte* data, const std::function<void(FileParts)>& write);
/// What that has before the values.
std::string npy_header(const Layout& layout);

}  // namespace clrun
