#include "core/data/pixels.hpp"

#include <algorithm>
#include <cmath>

#include "core/base/error.hpp"
#include "core/base/parallel.hpp"
#include "core/data/cells.hpp"

namespace clrun {
namespace {

constexpr std::array<ChannelOrder, 10> orders{{
    {"R", 0x10B0, "0", "a001"},
    {"A", 0x10B1, "3", "000a"},
    {"RG", 0x10B2, "01", "ab01"},
    {"RA", 0x10B3, "03", "a00b"},
    {"RGB", 0x10B4, "012", "abc1"},
    {"RGBA", 0x10B5, "0123", "abcd"},
    {"BGRA", 0x10B6, "2103", "cbad"},
    {"ARGB", 0x10B7, "3012", "bcda"},
    {"INTENSITY", 0x10B8, "0", "aaaa"},
    {"LUMINANCE", 0x10B9, "0", "aaa1"},
}};

constexpr std::array<ChannelFormat, 15> formats{{
    {"snorm_int8", 0x10D0, Scalar::i8, 127},
    {"snorm_int16", 0x10D1, Scalar::i16, 32767},
    {"unorm_int8", 0x10D2, Scalar::u8, 255},
    {"unorm_int16", 0x10D3, Scalar::u16, 65535},
    {"unorm_short_565", 0x10D4, Scalar::u16, 31, {5, 6, 5}},
    {"unorm_short_555", 0x10D5, Scalar::u16, 31, {5, 5, 5}},
    {"unorm_int_101010", 0x10D6, Scalar::u32, 1023, {10, 10, 10}},
    {"signed_int8", 0x10D7, Scalar::i8},
    {"signed_int16", 0x10D8, Scalar::i16},
    {"signed_int32", 0x10D9, Scalar::i32},
    {"unsigned_int8", 0x10DA, Scalar::u8},
    {"unsigned_int16", 0x10DB, Scalar::u16},
    {"unsigned_int32", 0x10DC, Scalar::u32},
    {"half_float", 0x10DD, Scalar::f16},
    {"float", 0x10DE, Scalar::f32},
}};

constexpr size_t block = 1024;
using Block = std::array<Cell, block>;

bool is_packed(const ChannelFormat& format) { return format.packed[0] != 0; }

double scale_of(const ChannelFormat& format, size_t channel) {
  return is_packed(format) ? (1 << format.packed.at(channel)) - 1 : format.scale;
}

int shift_of(const ChannelFormat& format, size_t channel) {
  int shift = 0;
  while (++channel < format.packed.size()) shift += format.packed[channel];
  return shift;
}

/// What write_image stores for a value: rounded to nearest, and saturated.
Cell quantised(const ChannelFormat& format, size_t channel, Cell value) {
  if (is_float(format.stored)) return value;
  if (format.scale == 0)
    return static_cast<Cell>(std::clamp<Wide>(value, lowest(format.stored), highest(format.stored)));
  const double real = std::isnan(real_of(value)) ? 0 : real_of(value);
  return std::lrint(std::clamp(real, is_unsigned(format.stored) ? 0.0 : -1.0, 1.0) * scale_of(format, channel));
}

Cell normalised(const ChannelFormat& format, size_t channel, Cell stored) {
  const double scale = scale_of(format, channel);
  if (is_packed(format)) stored = stored >> shift_of(format, channel) & static_cast<Cell>(scale);
  return cell_of(std::max(-1.0, static_cast<double>(stored) / scale));
}

}  // namespace

std::span<const ChannelOrder> channel_orders() { return orders; }
std::span<const ChannelFormat> channel_formats() { return formats; }

size_t PixelFormat::size() const { return info(format->stored).size * (is_packed(*format) ? 1 : order->lanes.size()); }

Scalar PixelFormat::read_as() const {
  if (format->scale != 0 || is_float(format->stored)) return Scalar::f32;
  return is_unsigned(format->stored) ? Scalar::u32 : Scalar::i32;
}

double PixelFormat::step() const { return format->scale == 0 ? 0 : 1 / format->scale; }

void PixelFormat::require_readable_as(const Type& type) const {
  const size_t channels = order->lanes.size();
  if (is_packed(*format) != (channels == 3)) refuse("the order RGB and the packed formats go only with each other");
  if (type.is_numeric() && type.scalar() == read_as() && (type.length() == 4 || type.length() == channels)) return;
  refuse("a kernel reads {} {} pixels as {}, not as {}", order->name, format->name,
         Type::vector(read_as(), channels).name(), type.name());
}

// A type with four lanes holds RGBA. One with fewer holds the stored channels themselves.
void PixelFormat::encode(const Layout& layout, const std::byte* values, std::byte* pixels) const {
  const Type& type = layout.type();
  parallel_pieces(layout.count(), block, [&](size_t first, size_t count) {
    Block cells{};
    Block word{};
    for (size_t channel = 0; channel < order->lanes.size(); ++channel) {
      const Leaf& leaf = type.leaves()[type.length() == 4 ? static_cast<size_t>(order->lanes[channel] - '0') : channel];
      load_cells(leaf.scalar, values + first * type.size() + leaf.offset, static_cast<ptrdiff_t>(type.size()), count,
                 cells.data());
      for (size_t i = 0; i < count; ++i) {
        const Cell stored = quantised(*format, channel, cells[i]);
        word[i] = is_packed(*format) ? word[i] | stored << shift_of(*format, channel) : stored;
      }
      const size_t offset = is_packed(*format) ? 0 : channel * info(format->stored).size;
      store_cells(format->stored, word.data(), count, pixels + first * size() + offset, static_cast<ptrdiff_t>(size()));
    }
  });
}

Array PixelFormat::decode(const Layout& layout, const std::byte* pixels) const {
  const Type& type = layout.type();
  Array values(layout);
  parallel_pieces(layout.count(), block, [&](size_t first, size_t count) {
    Block cells{};
    for (size_t lane = 0; lane < type.length(); ++lane) {
      const char source = type.length() == 4 ? order->reads[lane] : static_cast<char>('a' + lane);
      if (source < 'a') {
        cells.fill(read_as() == Scalar::f32 ? cell_of(source - '0') : source - '0');
      } else {
        const auto channel = static_cast<size_t>(source - 'a');
        const size_t offset = is_packed(*format) ? 0 : channel * info(format->stored).size;
        load_cells(format->stored, pixels + first * size() + offset, static_cast<ptrdiff_t>(size()), count,
                   cells.data());
        for (size_t i = 0; i < count && format->scale != 0; ++i) cells[i] = normalised(*format, channel, cells[i]);
      }
      store_cells(read_as(), cells.data(), count, values.data() + first * type.size() + type.leaves()[lane].offset,
                  static_cast<ptrdiff_t>(type.size()));
    }
  });
  return values;
}

}  // namespace clrun
