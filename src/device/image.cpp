#include <algorithm>

#include "data/poison.hpp"
#include "device/opencl.hpp"

namespace clrun {
namespace {

cl_mem_object_type object_type(size_t dimensions) {
  constexpr std::array<cl_mem_object_type, 3> types{CL_MEM_OBJECT_IMAGE1D, CL_MEM_OBJECT_IMAGE2D,
                                                    CL_MEM_OBJECT_IMAGE3D};
  return types.at(dimensions - 1);
}

void require_format(const cl::Context& context, const Placement& placement, size_t dimensions) {
  const PixelFormat& wanted = *placement.image;
  std::vector<cl::ImageFormat> listed;
  context.getSupportedImageFormats(flags_for(placement.access), object_type(dimensions), &listed);
  Strings orders;
  for (const cl::ImageFormat& format : listed) {
    if (format.image_channel_data_type != wanted.format->code) continue;
    if (format.image_channel_order == wanted.order->code) return;
    const std::span<const ChannelOrder> known = channel_orders();
    if (const auto order = std::ranges::find(known, format.image_channel_order, &ChannelOrder::code);
        order != known.end())
      orders.emplace_back(order->name);
  }
  raise(Status::error, "the device has no {}-D images of order {} and format {}; it has that format {}", dimensions,
        wanted.order->name, wanted.format->name, orders.empty() ? "in no order" : "as " + join(orders));
}

void require_size(const cl::Device& device, const Shape& shape) {
  const Shape most =
      shape.size() == 3
          ? Shape{device.getInfo<CL_DEVICE_IMAGE3D_MAX_DEPTH>(), device.getInfo<CL_DEVICE_IMAGE3D_MAX_HEIGHT>(),
                  device.getInfo<CL_DEVICE_IMAGE3D_MAX_WIDTH>()}
          : Shape{device.getInfo<CL_DEVICE_IMAGE2D_MAX_HEIGHT>(), device.getInfo<CL_DEVICE_IMAGE2D_MAX_WIDTH>()};
  if (!std::equal(shape.rbegin(), shape.rend(), most.rbegin(), std::less_equal<>())) {
    raise(Status::error, "an image of {} exceeds the device's limit of {} (CL_DEVICE_IMAGE{}D_MAX_WIDTH and its kin)",
          extents_text(shape), extents_text(most), most.size());
  }
}

class Image : public Memory {
 public:
  Image(Device& device, Layout layout, const Placement& placement)
      : queue_(device.handles().queue), layout_(std::move(layout)), format_(*placement.image) {
    const Shape& shape = layout_.shape();
    std::copy(shape.rbegin(), shape.rend(), region_.begin());
    const cl::ImageFormat format(format_.order->code, format_.format->code);
    const cl_mem_flags flags = flags_for(placement.access) | (placement.mapped ? CL_MEM_ALLOC_HOST_PTR : 0);
    const cl::Context& context = device.handles().context;
    if (shape.size() == 1) image_ = std::make_shared<cl::Image1D>(context, flags, format, region_[0]);
    if (shape.size() == 2) image_ = std::make_shared<cl::Image2D>(context, flags, format, region_[0], region_[1]);
    if (shape.size() == 3)
      image_ = std::make_shared<cl::Image3D>(context, flags, format, region_[0], region_[1], region_[2]);
    *handle_ = {*image_, *image_, 0};
  }

  void write(const Producer& produce) override {
    const Array values(layout_);
    produce(values.data(), 0, layout_.count());
    const Pages pixels = new_pixels();
    format_.encode(layout_, values.data(), pixels.data());
    queue_.enqueueWriteImage(*image_, CL_TRUE, {}, region_, 0, 0, pixels.data());
  }

  Array poison(Marker marker) override {
    const Array channel = poison_element(Type(format_.format->stored), marker);
    const Pages pixels = new_pixels();
    for (size_t byte = 0; byte < layout_.count() * format_.size(); ++byte)
      pixels.data()[byte] = channel.data()[byte % channel.layout.bytes()];
    queue_.enqueueWriteImage(*image_, CL_TRUE, {}, region_, 0, 0, pixels.data());
    return format_.decode(Layout(layout_.type(), {1}), pixels.data());
  }

  Window read(size_t /*first*/, size_t /*count*/) override {
    const Pages pixels = new_pixels();
    queue_.enqueueReadImage(*image_, CL_TRUE, {}, region_, 0, 0, pixels.data());
    const auto values = std::make_shared<Array>(format_.decode(layout_, pixels.data()));
    return {{values, values->data()}, 0, layout_.count()};
  }

  void copy_from(Memory& other) override {
    queue_.enqueueCopyImage(*dynamic_cast<Image&>(other).image_, *image_, {}, {}, region_);
    queue_.finish();
  }

 private:
  [[nodiscard]] Pages new_pixels() const { return Pages(layout_.count() * format_.size()); }

  cl::CommandQueue queue_;
  Layout layout_;
  PixelFormat format_;
  std::array<size_t, 3> region_{1, 1, 1};
  std::shared_ptr<cl::Image> image_;
};

}  // namespace

std::unique_ptr<Memory> allocate_image(Device& device, const Layout& layout, const Placement& placement) {
  if (!device.info().images)
    raise(Status::error, R"(the device has no images; with "requires": ["images"] the job is skipped instead)");
  if (layout.shape().size() > 3 || layout.count() == 0)
    refuse("an image has 1 to 3 dimensions, none of them 0, so it cannot be {}", layout.text());
  require_format(device.handles().context, placement, layout.shape().size());
  require_size(device.handles().device, layout.shape());
  return std::make_unique<Image>(device, layout, placement);
}

}  // namespace clrun
