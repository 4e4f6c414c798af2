#pragma once

#include <span>
#include <string_view>

#include "core/data/array.hpp"

namespace clrun {

/// Which lanes of an RGBA value a pixel stores.
struct ChannelOrder {
  std::string_view name;
  unsigned code;           ///< cl_channel_order
  std::string_view lanes;  ///< The lane of each stored channel, as a digit.
  std::string_view reads;  ///< What each of the four lanes reads as: a stored channel a to d, or 0 or 1.
};

/// How a channel is stored.
struct ChannelFormat {
  std::string_view name;
  unsigned code;  ///< cl_channel_type
  Scalar stored;
  double scale = 0;  ///< What stands for 1.0 in a normalised format.
  /// For packed formats, whose channels share one stored value: the bits of each, from the highest.
  std::array<int, 3> packed{};
};

std::span<const ChannelOrder> channel_orders();
std::span<const ChannelFormat> channel_formats();

/// Converts between the pixels that a device stores and the values that a kernel reads.
struct PixelFormat {
  const ChannelOrder* order;
  const ChannelFormat* format;

  [[nodiscard]] size_t size() const;
  /// float, int or uint.
  [[nodiscard]] Scalar read_as() const;
  /// The gap between the values of a normalised format, else 0.
  [[nodiscard]] double step() const;
  /// Refuses a type that a kernel cannot read this format as.
  void require_readable_as(const Type& type) const;

  void encode(const Layout& layout, const std::byte* values, std::byte* pixels) const;
  [[nodiscard]] Array decode(const Layout& layout, const std::byte* pixels) const;
};

}  // namespace clrun
