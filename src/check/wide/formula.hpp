#pragma once

#include "check/wide/inquiry.hpp"

// The first question: does the copy in double give what the reference does?
namespace clrun::wide {

struct Formula {
  /// The values at which it does not, and the largest difference among them.
  std::optional<Bitmap> differing;
  double difference = 0;
  std::vector<double> parts;  ///< By lane, what the same formula may differ by.
  /// The reference has rounded its results, so those parts are larger.
  bool is_held_to_floats = false;
  /// If the two could be compared only as finely as in float, why.
  std::string roughness;
};

/// Why the copy is no sharper a test than the kernel itself, as far as is known before it runs; or nothing.
std::string known_roughness(const Inquiry& inquiry);

/// Whether a copy that is that rough adds to the check in float. It can excuse a failure, and follow a small change.
bool can_tell_more(const Inquiry& inquiry, std::string_view roughness);

/// It is an Error if the copy turns out not to compute what the kernel does.
Formula compare_formulas(Inquiry& inquiry);

}  // namespace clrun::wide
