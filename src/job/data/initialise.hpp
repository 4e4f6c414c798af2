#pragma once

#include "job/job.hpp"

namespace clrun {

/// Which random data a buffer gets.
struct Randomness {
  uint64_t seed = 0;
  uint64_t earlier_sets = 0;
  /// Plants the ends of a uniform range, and other awkward values within it, among the rest.
  bool edges = false;
};

/// A buffer as the host sets it up.
struct Initial {
  Layout layout;
  ContentsPtr contents;  ///< Null for an output.
};

/// Sets a buffer up for the first time. In a rehearsal the contents have a layout but no data.
Initial initialise(const BufferSpec& buffer, const Scope& scope, const Randomness& randomness);

/// Makes contents of a given layout; null for poison.
ContentsPtr make_contents(const std::string& name, const Layout& layout, const Initialiser& initialiser,
                          const Scope& scope, const Randomness& randomness);

}  // namespace clrun
