#pragma once

#include "job/job.hpp"

namespace clrun {

/// The integers below 2^bits in size, as far as a type holds them.
struct IntegerRange {
  int bits = 0;
  bool has_negatives = false;
};
/// By buffer.
using IntegerRanges = std::map<std::string, IntegerRange>;

/// The bytes of the widest integer in a buffer whose random values have no stated range; 0 for any other buffer.
size_t size_of_open_integers(const BufferSpec& buffer);

/// Which random data a buffer gets.
struct Randomness {
  uint64_t seed = 0;
  uint64_t earlier_sets = 0;
  /// Plants the ends of a uniform range, and other awkward values within it, among the rest.
  bool edges = false;
  /// If it is set, what "random": true takes in place of 0 to 100.
  std::optional<IntegerRange> integers = std::nullopt;
};

/// A buffer as the host sets it up.
struct Initial {
  Layout layout;
  ContentsPtr contents;  ///< Null for an output.
};

/// The layout that a buffer gets, where `shape` is the value of its "shape". Its file or values supply what is missing.
Layout layout_of(const BufferSpec& buffer, const std::optional<Shape>& shape);

/// The same for an image that lies in a buffer of the layout `owner`. Without a shape it is one row of all the pixels.
Layout layout_in(const Layout& owner, const BufferSpec& image, const std::optional<Shape>& shape);

std::optional<Shape> evaluate_shape(const BufferSpec& buffer, const Scope& scope);

/// Sets a buffer of a CheckedJob up for the first time.
Initial initialise(const BufferSpec& buffer, const Scope& scope, const Randomness& randomness);

/// Makes contents of a given layout; null for poison.
ContentsPtr make_contents(const std::string& name, const Layout& layout, const Initialiser& initialiser,
                          const Scope& scope, const Randomness& randomness);

}  // namespace clrun
