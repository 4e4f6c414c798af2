#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "core/data/array.hpp"
#include "core/data/pixels.hpp"
#include "expr/ir/estimate.hpp"

namespace clrun {

class Bitmap;
class Graph;
class Poison;
struct Node;

/// How much chance there is in some data, from least to most.
enum class Scatter : uint8_t {
  regular,
  irregular,    ///< Measured, or made from random data: its rounding errors do not all lean one way.
  independent,  ///< Each value is drawn by itself from one distribution.
  symmetric,    ///< And is as likely to be negative as positive.
};

/// On a finer grid than this, hardly any result is exact.
constexpr double finest_resolution = 0x1p-12;

/// A buffer at one moment, as expressions read it. Its elements are made or fetched only when they are needed.
class Contents {
 public:
  /// Consecutive elements in host memory.
  struct View {
    const std::byte* data = nullptr;
    size_t first = 0;
    size_t count = 0;
  };

  Contents(std::string buffer_name, Layout buffer_layout)
      : name(std::move(buffer_name)), layout(std::move(buffer_layout)) {}
  Contents(const Contents&) = delete;
  Contents& operator=(const Contents&) = delete;
  virtual ~Contents() = default;

  /// Brings some elements into view and returns the first. They stay until another part is asked for.
  const std::byte* focus(size_t first, size_t count);
  /// Brings every element into view, for good.
  const std::byte* all() { return focus(0, layout.count()); }
  [[nodiscard]] const View& view() const { return view_; }
  [[nodiscard]] bool all_in_view() const { return view_.data != nullptr && view_.count == layout.count(); }

  /// Takes over all that is known about other contents of the same kind, but for their coverage.
  void describe_like(const Contents& other);

  virtual void copy_to(std::byte* to, size_t first, size_t count);
  /// An expression that makes a value again, for contents that need not be kept. Otherwise null.
  virtual const Node* recipe(Graph& /*graph*/, const Node* /*index*/, size_t /*leaf*/) { return nullptr; }
  /// A power of two, at most 1, of which one lane or field is a multiple in every element; or 0. See resolution_of.
  virtual double resolution(size_t leaf);

  const std::string name;
  const Layout layout;
  /// What a kernel has written, as opposed to what it was given.
  bool is_result = false;
  /// What a job's reference gave. It is neither that nor an input.
  bool is_reference = false;
  /// Set if the floats of such contents are not exact.
  std::optional<Estimate> estimate;
  Scatter scatter = Scatter::regular;
  /// The gap between the values that a normalised image can hold.
  double step = 0;
  /// Whether those values start at -1, not at 0.
  bool signed_steps = false;
  /// The type that the device stores, where it is narrower than the one that is read.
  std::optional<Scalar> stored_as;
  /// Of an image that is read as four lanes and stores fewer, which those are. Otherwise empty.
  std::vector<bool> stored_lanes;
  /// Set where values may never have been written.
  std::shared_ptr<Poison> poison;
  /// Set to record which values checks look at: bit leaf * count + index.
  std::shared_ptr<Bitmap> coverage;

 protected:
  /// At least the elements asked for.
  virtual View fetch(size_t first, size_t count) = 0;
  /// Brings all elements into view again, after they have moved.
  void refocus() { view_ = fetch(0, layout.count()); }

 private:
  View view_;
  std::vector<std::optional<double>> resolutions_;
};

using ContentsPtr = std::shared_ptr<Contents>;

/// Contents that are kept in host memory, write-protected.
ContentsPtr kept_contents(std::string name, Array array);

/// Contents that lie at an address, with room for one element beyond them.
ContentsPtr contents_at(std::string name, Layout layout, std::shared_ptr<const std::byte> data);

/// Tells contents what an image of that format can hold.
void describe_image(Contents& contents, const PixelFormat& format);

}  // namespace clrun
