#include <algorithm>

#include "core/data/poison.hpp"
#include "worker/device/opencl.hpp"

namespace clrun {
namespace {

cl_mem_object_type object_type(const Placement& placement, size_t extents) {
  if (placement.is_array) return extents == 2 ? CL_MEM_OBJECT_IMAGE1D_ARRAY : CL_MEM_OBJECT_IMAGE2D_ARRAY;
  if (extents == 1) return placement.lies_in_buffer ? CL_MEM_OBJECT_IMAGE1D_BUFFER : CL_MEM_OBJECT_IMAGE1D;
  return extents == 2 ? CL_MEM_OBJECT_IMAGE2D : CL_MEM_OBJECT_IMAGE3D;
}

void require_format(const cl::Context& context, const Placement& placement, size_t extents) {
  const PixelFormat& wanted = *placement.image;
  std::vector<cl::ImageFormat> listed;
  context.getSupportedImageFormats(flags_for(placement.access), object_type(placement, extents), &listed);
  Strings orders;
  for (const cl::ImageFormat& format : listed) {
    if (format.image_channel_data_type != wanted.format->code) continue;
    if (format.image_channel_order == wanted.order->code) return;
    const std::span<const ChannelOrder> known = channel_orders();
    if (const auto order = std::ranges::find(known, format.image_channel_order, &ChannelOrder::code);
        order != known.end())
      orders.emplace_back(order->name);
  }
  raise(Status::error, "the device has no {}-D images of order {} and format {}; it has that format {}",
        extents - (placement.is_array ? 1 : 0), wanted.order->name, wanted.format->name,
        orders.empty() ? "in no order" : "as " + join(orders));
}

size_t size_limit(const cl::Device& device, cl_device_info name) {
  size_t limit = 0;
  device.getInfo(name, &limit);
  return limit;
}

void require_size(const cl::Device& device, const Placement& placement, const Shape& shape) {
  Shape most{device.getInfo<CL_DEVICE_IMAGE2D_MAX_HEIGHT>(), device.getInfo<CL_DEVICE_IMAGE2D_MAX_WIDTH>()};
  std::string_view limit = "IMAGE2D_MAX_WIDTH and its kin";
  if (placement.is_array) {
    if (shape.size() == 2) most.erase(most.begin());
    most.insert(most.begin(), size_limit(device, CL_DEVICE_IMAGE_MAX_ARRAY_SIZE));
  } else if (shape.size() == 3) {
    most = {device.getInfo<CL_DEVICE_IMAGE3D_MAX_DEPTH>(), device.getInfo<CL_DEVICE_IMAGE3D_MAX_HEIGHT>(),
            device.getInfo<CL_DEVICE_IMAGE3D_MAX_WIDTH>()};
    limit = "IMAGE3D_MAX_WIDTH and its kin";
  } else if (shape.size() == 1 && placement.lies_in_buffer) {
    most = {size_limit(device, CL_DEVICE_IMAGE_MAX_BUFFER_SIZE)};
    limit = "IMAGE_MAX_BUFFER_SIZE";
  }
  if (!std::equal(shape.rbegin(), shape.rend(), most.rbegin(), std::less_equal<>()))
    raise(Status::error, "an image of {} exceeds the device's limit of {} (CL_DEVICE_{})", extents_text(shape),
          extents_text(most), limit);
}

void require_rows_in_buffer(const cl::Device& device, size_t width) {
  constexpr cl_device_info pitch_alignment = 0x104A;
  cl_uint pixels = 0;
  if (clGetDeviceInfo(device(), pitch_alignment, sizeof pixels, &pixels, nullptr) != CL_SUCCESS || pixels == 0)
    raise(
        Status::error,
        R"(the device has no 2-D images in a buffer; with "requires": ["cl_khr_image2d_from_buffer"] the job is skipped instead)");
  if (width % pixels != 0)
    raise(Status::error,
          "the rows of an image in a buffer must be a multiple of {} pixels here, not {} "
          "(CL_DEVICE_IMAGE_PITCH_ALIGNMENT)",
          pixels, width);
}

class Image : public Memory {
 public:
  Image(Device& device, Layout layout, const Placement& placement)
      : queue_(device.handles().queue), layout_(std::move(layout)), format_(*placement.image) {
    Device::Handles& cl = device.handles();
    const Shape& shape = layout_.shape();
    std::copy(shape.rbegin(), shape.rend(), region_.begin());
    if (placement.lies_in_buffer && layout_.count() > 0)
      buffer_ = cl::Buffer(cl.context, placement.mapped ? CL_MEM_ALLOC_HOST_PTR : 0, layout_.count() * format_.size());
    image_ = cl::Image1D(make_image(cl, shape, placement, buffer_)(), true);
    *handle_ = {image_, image_, 0, nullptr};
  }

  void write(const Producer& produce) override {
    const Array values(layout_);
    produce(values.data(), 0, layout_.count());
    const Pages pixels = new_pixels();
    format_.encode(layout_, values.data(), pixels.data());
    queue_.enqueueWriteImage(image_, CL_TRUE, {}, region_, 0, 0, pixels.data());
  }

  Array poison(Marker marker) override {
    const Array channel = poison_element(Type(format_.format->stored), marker);
    const Pages pixels = new_pixels();
    for (size_t byte = 0; byte < layout_.count() * format_.size(); ++byte)
      pixels.data()[byte] = channel.data()[byte % channel.layout.bytes()];
    queue_.enqueueWriteImage(image_, CL_TRUE, {}, region_, 0, 0, pixels.data());
    return format_.decode(Layout(layout_.type(), {1}), pixels.data());
  }

  Window read(size_t /*first*/, size_t /*count*/) override {
    const Pages pixels = new_pixels();
    queue_.enqueueReadImage(image_, CL_TRUE, {}, region_, 0, 0, pixels.data());
    const auto values = std::make_shared<Array>(format_.decode(layout_, pixels.data()));
    return {{values, values->data()}, 0, layout_.count()};
  }

  void copy_from(Memory& other) override {
    const Image& from = dynamic_cast<Image&>(other);
    // PoCL copies no image that lies in a buffer.
    if (buffer_() != nullptr || from.buffer_() != nullptr) {
      const Pages pixels = new_pixels();
      queue_.enqueueReadImage(from.image_, CL_TRUE, {}, region_, 0, 0, pixels.data());
      queue_.enqueueWriteImage(image_, CL_TRUE, {}, region_, 0, 0, pixels.data());
      return;
    }
    queue_.enqueueCopyImage(from.image_, image_, {}, {}, region_);
    queue_.finish();
  }

 private:
  [[nodiscard]] Pages new_pixels() const { return Pages(layout_.count() * format_.size()); }

  cl::CommandQueue queue_;
  Layout layout_;
  PixelFormat format_;
  std::array<size_t, 3> region_{1, 1, 1};
  cl::Buffer buffer_;  ///< That it lies in, if it does.
  cl::Image1D image_;  ///< Of any kind; the bindings have no class for that.
};

}  // namespace

cl::Memory make_image(const Device::Handles& cl, const Shape& shape, const Placement& placement,
                      const cl::Memory& buffer) {
  if (cl.device.getInfo<CL_DEVICE_IMAGE_SUPPORT>() != CL_TRUE)
    raise(Status::error, R"(the device has no images; with "requires": ["images"] the job is skipped instead)");
  if (shape.size() > 3 || std::ranges::count(shape, 0) > 0)
    refuse("an image has 1 to 3 dimensions, none of them 0, so it cannot be {}", extents_text(shape));
  require_format(cl.context, placement, shape.size());
  require_size(cl.device, placement, shape);
  if (buffer() != nullptr && shape.size() == 2) require_rows_in_buffer(cl.device, shape[1]);

  const cl_image_format format{placement.image->order->code, placement.image->format->code};
  cl_image_desc description{};
  description.image_type = object_type(placement, shape.size());
  description.image_width = shape.back();
  if (shape.size() > (placement.is_array ? 2 : 1)) description.image_height = shape[shape.size() - 2];
  if (shape.size() > 2 || placement.is_array)
    (placement.is_array ? description.image_array_size : description.image_depth) = shape[0];
  description.buffer = buffer();
  const cl_mem_flags flags =
      flags_for(placement.access) | (placement.mapped && buffer() == nullptr ? CL_MEM_ALLOC_HOST_PTR : 0);
  cl_int status = CL_SUCCESS;
  cl_mem image = clCreateImage(cl.context(), flags, &format, &description, nullptr, &status);
  if (status != CL_SUCCESS) throw cl::Error(status, "clCreateImage");
  return cl::Memory(image, false);
}

std::unique_ptr<Memory> allocate_image(Device& device, const Layout& layout, const Placement& placement) {
  return std::make_unique<Image>(device, layout, placement);
}

}  // namespace clrun
