#pragma once

#include "protocol/signature.hpp"

namespace clrun {

/// What a signature does not say about how a kernel is launched.
struct Guess {
  size_t dimensions = 1;  ///< Of its range.
  bool uses_groups = false;
  size_t extent = 64;           ///< Of each dimension.
  size_t spare_dimensions = 0;  ///< That buffers get beyond those of the range.
};

/// The text of a commented job that launches a kernel of the file `source`.
std::string write_draft(const std::string& source, const Signature& kernel, const Guess& guess);

}  // namespace clrun
