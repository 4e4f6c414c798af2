#pragma once

#include <array>

#include "core/data/array.hpp"

namespace clrun {

/// The arrays of a matrix in compressed sparse rows.
constexpr std::array<std::string_view, 3> sparse_parts{"row_starts", "columns", "values"};

/// Reads a real, integer or pattern matrix, listed by coordinates or as an array: whole if `part` is empty, else that
/// one of `sparse_parts`. A symmetric one is mirrored, repeated entries add up, and the columns of a row ascend.
Array parse_matrix_market(std::string_view text, std::string_view part);

/// As an array. The first extent gives the rows.
std::string format_matrix_market(const Layout& layout, const std::byte* data);

}  // namespace clrun
