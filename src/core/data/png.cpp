#include "core/data/png.hpp"

#include <png.h>

#include <algorithm>
#include <cmath>
#include <cstring>

#include "core/base/error.hpp"
#include "core/base/parallel.hpp"

namespace clrun {
namespace {

// libpng's simplified calls would apply gamma, and so change the samples.
[[noreturn]] void throw_problem(png_structp /*png*/, png_const_charp message) {
  refuse("it is not a readable PNG: {}", message);
}
void ignore_warning(png_structp /*png*/, png_const_charp /*message*/) {}

void take_bytes(png_structp png, png_bytep to, size_t size) {
  auto& rest = *static_cast<std::string_view*>(png_get_io_ptr(png));
  if (size > rest.size()) png_error(png, "it is cut short");
  std::memcpy(to, rest.data(), size);
  rest.remove_prefix(size);
}

void append_bytes(png_structp png, png_bytep from, size_t size) {
  static_cast<std::string*>(png_get_io_ptr(png))->append(reinterpret_cast<const char*>(from), size);
}

/// Samples of shape (height, width, channels), as rows for libpng.
std::vector<png_bytep> rows_of(const Array& samples) {
  std::vector<png_bytep> rows(samples.layout.shape()[0]);
  for (size_t row = 0; row < rows.size(); ++row) {
    rows[row] = reinterpret_cast<png_bytep>(samples.data()) + row * (samples.layout.bytes() / rows.size());
  }
  return rows;
}

/// A picture whose header has been read, set up to give the channels that are wanted.
class PngReader {
 public:
  PngReader(std::string_view bytes, const std::optional<Type>& wanted)
      : bytes_(bytes), wanted_(wanted), lanes_(wanted ? wanted->leaves().size() : 0) {
    png_set_read_fn(png_, &bytes_, take_bytes);
    png_read_info(png_, header_);
    png_set_expand(png_);
    png_set_swap(png_);
    png_set_interlace_handling(png_);
    if (lanes_ >= 3) png_set_gray_to_rgb(png_);
    // One colour may be marked as transparent, which is no channel unless the buffer has room for it.
    const png_byte colours = png_get_color_type(png_, header_);
    const bool stores_no_alpha = colours == PNG_COLOR_TYPE_GRAY || colours == PNG_COLOR_TYPE_RGB;
    if (lanes_ == 3 || (lanes_ <= 1 && stores_no_alpha)) png_set_strip_alpha(png_);
    if (lanes_ == 2 || lanes_ == 4) png_set_add_alpha(png_, 0xFFFF, PNG_FILLER_AFTER);
    png_read_update_info(png_, header_);
  }

  [[nodiscard]] Layout layout() const {
    Shape shape = sample_layout().shape();
    const size_t channels = shape.back();
    if (lanes_ > 1 && lanes_ != channels)
      refuse("its pixels have {} channels, which do not fit {}", channels, wanted_->name());
    if (lanes_ != 1 || channels == 1) shape.pop_back();
    const bool scaled = wanted_ && is_float(wanted_->scalar());
    return {Type::vector(scaled ? wanted_->scalar() : sample_layout().type().scalar(), lanes_ == 1 ? 1 : channels),
            shape};
  }

  Array read_samples() {
    Array samples(sample_layout());
    png_read_image(png_, rows_of(samples).data());
    return samples;
  }

 private:
  [[nodiscard]] Layout sample_layout() const {
    return {Type(png_get_bit_depth(png_, header_) == 16 ? Scalar::u16 : Scalar::u8),
            {png_get_image_height(png_, header_), png_get_image_width(png_, header_), png_get_channels(png_, header_)}};
  }

  std::string_view bytes_;
  std::optional<Type> wanted_;
  size_t lanes_;
  png_structp png_ = png_create_read_struct(PNG_LIBPNG_VER_STRING, nullptr, throw_problem, ignore_warning);
  png_infop header_ = png_create_info_struct(png_);
  std::shared_ptr<void> cleanup_{nullptr, [this](void*) { png_destroy_read_struct(&png_, &header_, nullptr); }};
};

}  // namespace

Layout png_layout(std::string_view bytes, const std::optional<Type>& wanted) {
  return PngReader(bytes, wanted).layout();
}

Array parse_png(std::string_view bytes, const std::optional<Type>& wanted) {
  PngReader reader(bytes, wanted);
  Array array(reader.layout());
  const Array samples = reader.read_samples();
  const Scalar stored = samples.layout.type().scalar();
  const bool scaled = is_float(array.layout.type().scalar());
  parallel_pieces(samples.layout.count(), size_t{1} << 16, [&](size_t first, size_t count) {
    for (size_t value = first; value < first + count; ++value) {
      const Number sample = samples.read(value);
      array.write(value, scaled ? cell_of(sample.as_real() / static_cast<double>(highest(stored))) : sample.cell);
    }
  });
  return array;
}

PngFile format_png(const Layout& layout, const std::byte* data) {
  const Type& type = layout.type();
  Shape shape = layout.shape();
  if (shape.size() == 2 || type.length() > 1) shape.push_back(type.length());
  if (!type.is_numeric() || shape.size() != 3 || shape[2] > 4 || layout.count() == 0) {
    refuse("a PNG holds rows and columns of 1 to 4 channels, which {} is not; use .npy", layout.text());
  }
  bool is_wide = type.scalar() == Scalar::u16;
  const bool may_be_wide = !is_float(type.scalar()) && info(type.scalar()).size > 1;
  for (size_t value = 0; may_be_wide && !is_wide && value < layout.values(); ++value)
    is_wide = layout.read(data, value).as_real() > UINT8_MAX;
  const Scalar stored = is_wide ? Scalar::u16 : Scalar::u8;
  PngFile file;
  Array samples(Layout(Type(stored), shape));
  if (type.scalar() == stored && type.length() != 3) {
    std::memcpy(samples.data(), data, layout.bytes());
  } else {
    const double scale = is_float(type.scalar()) ? 255 : 1;
    for (size_t value = 0; value < layout.values(); ++value) {
      const double wanted = std::rint(layout.read(data, value).as_real() * scale);
      const double sample = std::fmin(std::fmax(wanted, 0), static_cast<double>(highest(stored)));
      file.clipped += sample == wanted ? 0 : 1;
      samples.write(value, static_cast<Cell>(sample));
    }
  }

  constexpr std::array colour_types{PNG_COLOR_TYPE_GRAY, PNG_COLOR_TYPE_GRAY_ALPHA, PNG_COLOR_TYPE_RGB,
                                    PNG_COLOR_TYPE_RGBA};
  png_structp png = png_create_write_struct(PNG_LIBPNG_VER_STRING, nullptr, throw_problem, ignore_warning);
  png_infop header = png_create_info_struct(png);
  const std::shared_ptr<void> cleanup(nullptr, [&](void*) { png_destroy_write_struct(&png, &header); });
  png_set_write_fn(png, &file.bytes, append_bytes, [](png_structp) {});
  png_set_compression_level(png, 2);
  png_set_IHDR(png, header, static_cast<png_uint_32>(shape[1]), static_cast<png_uint_32>(shape[0]), bits_of(stored),
               colour_types.at(shape[2] - 1), PNG_INTERLACE_NONE, PNG_COMPRESSION_TYPE_DEFAULT,
               PNG_FILTER_TYPE_DEFAULT);
  std::vector<png_bytep> rows = rows_of(samples);
  png_set_rows(png, header, rows.data());
  png_write_png(png, header, PNG_TRANSFORM_SWAP_ENDIAN, nullptr);
  return file;
}

}  // namespace clrun
