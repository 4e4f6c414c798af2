#pragma once

#include "core/base/bitmap.hpp"
#include "expr/ir/contents.hpp"

namespace clrun {

/// One of a case's buffers, as it is before the first launch.
struct BufferStart {
  std::string name;
  Layout layout;
  std::optional<PixelFormat> image;
  ContentsPtr contents;  ///< Null for an output.
};
using BufferStarts = std::vector<BufferStart>;

/// A buffer as a reference has left it.
struct ReferenceOutput {
  std::string name;
  std::shared_ptr<const std::byte> data;  ///< In the buffer's layout.
  std::optional<Array> poison;            ///< An element that it never wrote, if there can be one.
};
using ReferenceOutputs = std::vector<ReferenceOutput>;

/// One buffer of a reference, as checks read it.
struct ReferenceBuffer {
  /// `again` is the same buffer from a run with the second marker, if needs_second_run() says so.
  ReferenceBuffer(const BufferStart& buffer, const ReferenceOutput& answer, const ReferenceOutput* again);

  /// Whether some value equals a marker that may also be a result.
  static bool needs_second_run(const Layout& layout, const ReferenceOutput& answer);

  /// A copy of `other` with zeros where the reference wrote nothing, so that the rest can be compared as a whole.
  [[nodiscard]] ContentsPtr without_gaps(Contents& other) const;

  ContentsPtr contents;
  /// Set if it left values unwritten: the others, by leaf * count + index.
  std::shared_ptr<Bitmap> written;
};

}  // namespace clrun
