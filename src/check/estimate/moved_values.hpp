#pragma once

#include "check/estimate/reference_buffer.hpp"

// A sort, a maximum or a median does no arithmetic, so a value that is only near the right one is another value.
namespace clrun {

/// Some of the values at which two results differ, if each of those on both sides is a value of an input.
std::vector<size_t> differences_among_inputs(const BufferStarts& buffers, Contents& got, Contents& want);

/// Whether `result` holds the very values of an input, in any order.
bool is_permutation_of_input(const BufferStarts& buffers, Contents& result);

}  // namespace clrun
