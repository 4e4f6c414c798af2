#pragma once

#include <cstddef>
#include <cstdint>

/// The limits on input. docs/limits.md states them for users.
namespace clrun::limits {

constexpr size_t job_bytes = size_t{16} << 20;
constexpr size_t source_bytes = size_t{64} << 20;
constexpr size_t bases = 64;
constexpr size_t nesting = 64;
constexpr size_t expression_depth = 256;
constexpr size_t expression_operations = 200'000;
constexpr double param_operations = 1e8;
constexpr size_t cases = 100'000;
constexpr size_t dimensions = 8;
constexpr size_t values_per_element = 65'536;
constexpr size_t buffer_bytes = size_t{1} << 40;
constexpr size_t check_elements = size_t{1} << 36;
constexpr int64_t step_turns = 10'000'000;
constexpr int64_t loop_turns = 1'000'000;

}  // namespace clrun::limits
