#pragma once

#include "job/slice.hpp"

namespace clrun {

/// Whether a value still holds its poison.
bool is_unwritten(Contents& contents, size_t index, size_t leaf);

/// With no `leaves`, all of the element.
std::string element_text(Contents& contents, size_t index, std::vector<size_t> leaves = {});

/// Part of a buffer as lines of text for --print. Of a large one, the start and the end are shown.
std::string slice_text(const Slice& slice, const Box& box, Contents& contents);

}  // namespace clrun
