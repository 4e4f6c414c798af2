#pragma once

#include "expr/ir/contents.hpp"

namespace clrun {

/// A change to every float that a reference is given, to see what that does to its results.
struct Perturbation {
  enum class Kind {
    /// Up or down by `step` of the value. Equal values stay equal, and those that look chosen, such as 0.5, stay as
    /// they are: a kernel has them exactly, so a decision on them is no matter of rounding.
    rounding,
    /// The same for every value, and by its place.
    probe,
    /// Keeps their order, but no sum or product.
    bend,
    /// All move by `step`.
    scale,
    /// No small change: each element of a buffer gets the largest floats of some in its middle.
    level,
    /// Or those few, over and over.
    tile,
  };

  Kind kind = Kind::rounding;
  double step = 0;    ///< With the other sign, each value moves the other way.
  uint64_t salt = 0;  ///< Chooses which go up.
  bool moves_arguments = true;

  [[nodiscard]] double of(double value, Scalar type, uint64_t place = 0) const;
  void apply(const std::string& name, const Layout& layout, std::byte* data) const;
  /// A changed copy. Null for null.
  [[nodiscard]] ContentsPtr of(const ContentsPtr& contents) const;
};

}  // namespace clrun
