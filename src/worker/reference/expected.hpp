#pragma once

#include "core/base/bitmap.hpp"
#include "worker/reference/oracle.hpp"

namespace clrun {

/// One buffer of a reference, as checks read it.
struct Expected {
  /// `again` is the same buffer from a run with the second marker, if needs_second_run() says so.
  Expected(const Buffer& buffer, const OracleAnswer& answer, const OracleAnswer* again);

  /// Whether some value equals a marker that may also be a result.
  static bool needs_second_run(const Layout& layout, const OracleAnswer& answer);

  /// A copy of `other` with zeros where the reference wrote nothing, so that the rest can be compared as a whole.
  [[nodiscard]] ContentsPtr without_gaps(Contents& other) const;

  ContentsPtr contents;
  /// Set if it left values unwritten: the others, by leaf * count + index.
  std::shared_ptr<Bitmap> written;
};

}  // namespace clrun
