#include "run/buffers/device_contents.hpp"

#include <algorithm>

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

void describe_image(Contents& contents, const PixelFormat& format) {
  contents.step = format.step();
  if (contents.layout.type().length() > format.order->lanes.size()) {
    for (const char lane : {'0', '1', '2', '3'})
      contents.stored_lanes.push_back(format.order->lanes.find(lane) != std::string_view::npos);
  }
  contents.signed_steps = !is_unsigned(format.format->stored);
  if (contents.step == 0 && info(format.format->stored).size < 4) contents.stored_as = format.format->stored;
}

}  // namespace

ContentsPtr device_contents(const std::string& name, const Layout& layout, const Placement& placement, Memory& memory) {
  ContentsPtr contents = std::make_shared<DeviceContents>(name, layout, memory);
  if (placement.image) describe_image(*contents, *placement.image);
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

}  // namespace clrun
