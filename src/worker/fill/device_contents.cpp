#include "worker/fill/device_contents.hpp"

#include <algorithm>

#include "core/data/poison.hpp"

namespace clrun {
namespace {

class DeviceContents : public Contents {
 public:
  DeviceContents(const std::string& buffer_name, const Layout& buffer_layout, Memory& memory)
      : Contents(buffer_name, buffer_layout), memory_(memory) {}

 private:
  View fetch(size_t first, size_t count) override {
    window_ = {};
    window_ = memory_.read(first, count);
    return {window_.data.get(), window_.first, window_.count};
  }

  Memory& memory_;
  Memory::Window window_;
};

class ImageInBuffer : public Contents {
 public:
  ImageInBuffer(const std::string& image_name, const Layout& image_layout, PixelFormat format, ContentsPtr bytes)
      : Contents(image_name, image_layout), format_(format), bytes_(std::move(bytes)) {}

 private:
  View fetch(size_t /*first*/, size_t /*count*/) override {
    values_ = format_.decode(layout, bytes_->all());
    return {values_->data(), 0, layout.count()};
  }

  PixelFormat format_;
  ContentsPtr bytes_;
  std::optional<Array> values_;
};

}  // namespace

ContentsPtr device_contents(const std::string& name, const Layout& layout, const Placement& placement, Memory& memory) {
  ContentsPtr contents = std::make_shared<DeviceContents>(name, layout, memory);
  if (placement.image) describe_image(*contents, *placement.image);
  return contents;
}

ContentsPtr unwritten_contents(const std::string& name, const Layout& layout) {
  // Fresh pages hold zeros and take no memory, so here 0 is the poison.
  ContentsPtr contents = kept_contents(name, Array(layout));
  contents->poison =
      std::make_shared<Poison>(Array(Layout(layout.type(), {1})), layout.count(), Marker::number, nullptr);
  contents->is_result = true;
  return contents;
}

ContentsPtr as_placed(const ContentsPtr& contents, const Placement& placement) {
  if (!contents || !placement.image) return contents;
  const PixelFormat& format = *placement.image;
  const Pages pixels(contents->layout.count() * format.size());
  format.encode(contents->layout, contents->all(), pixels.data());
  ContentsPtr read = kept_contents(contents->name, format.decode(contents->layout, pixels.data()));
  read->scatter = std::min(contents->scatter, Scatter::irregular);
  describe_image(*read, format);
  return read;
}

ContentsPtr image_in(const ContentsPtr& bytes, const std::string& name, const Layout& layout,
                     const Placement& placement) {
  if (!bytes) return nullptr;
  ContentsPtr image = std::make_shared<ImageInBuffer>(name, layout, *placement.image, bytes);
  image->is_result = bytes->is_result;
  image->scatter = std::min(bytes->scatter, Scatter::irregular);
  describe_image(*image, *placement.image);
  return image;
}

std::optional<Array> poison_of_pixel(const std::optional<Array>& element, const Type& type,
                                     const Placement& placement) {
  const PixelFormat& format = *placement.image;
  if (!element || !element->layout.type().is_numeric() || element->layout.type().length() == 3) return std::nullopt;
  const size_t period = info(element->layout.type().scalar()).size;
  if (format.size() % period != 0) return std::nullopt;
  std::vector<std::byte> pixel;
  while (pixel.size() < format.size()) pixel.push_back(element->data()[pixel.size() % period]);
  return format.decode(Layout(type, {1}), pixel.data());
}

}  // namespace clrun
