#include <algorithm>
#include <cstring>

#include "core/base/parallel.hpp"
#include "core/data/poison.hpp"
#include "worker/device/guards.hpp"
#include "worker/device/later_calls.hpp"

namespace clrun {
namespace {

constexpr size_t page = 4096;
/// On a CPU this much on each side of a buffer faults, so that a far overrun hits no other buffer.
constexpr size_t fence = size_t{64} << 20;

size_t round_up(size_t size, size_t multiple) { return (size + multiple - 1) / multiple * multiple; }

/// Writes `count` copies of one element.
void repeat(const Array& element, std::byte* to, size_t count) {
  const size_t size = element.layout.bytes();
  const size_t run = std::min(count, (4 * page + size - 1) / size);
  std::vector<std::byte> copies(run * size);
  for (size_t i = 0; i < run; ++i) std::memcpy(&copies[i * size], element.data(), size);
  parallel_pieces(count, 256 * run, [&](size_t first, size_t some) {
    for (size_t i = 0; i < some; i += run)
      std::memcpy(to + (first + i) * size, copies.data(), std::min(run, some - i) * size);
  });
}

/// What both ways of reaching a buffer share: its allocation, its guard zones and copies on the device.
class Buffer : public Memory {
 public:
  Buffer(Device& device, Layout layout, const Placement& placement, bool guards)
      : cl_(device.handles()), layout_(std::move(layout)) {
    // The origin of a sub-buffer must be aligned; the alignment is given in bits.
    const size_t guard = round_up(page, std::max<size_t>(cl_.device.getInfo<CL_DEVICE_MEM_BASE_ADDR_ALIGN>() / 8, 1));
    const size_t inside = std::max<size_t>(layout_.bytes(), 1);
    // PoCL makes no image of a sub-buffer, so a buffer that holds one has no zone before it.
    const size_t before = placement.holds_images ? 0 : guard;
    const size_t guarded = round_up(before + inside + guard, page);
    guards &= guarded <= device.info().largest_buffer;
    const size_t total = guards ? guarded : inside;
    cl_mem_flags flags = guards ? CL_MEM_READ_WRITE : flags_for(placement.access);
    if (placement.svm) {
      // A buffer around it is the same memory, and is reached like any other.
      flags |= CL_MEM_USE_HOST_PTR;
      svm_ = allocate_svm(cl_.context, total);
    } else if (placement.mapped) {
      flags |= CL_MEM_ALLOC_HOST_PTR;
    } else if (device.info().is_cpu()) {
      // Own memory gets huge pages and fences.
      flags |= CL_MEM_USE_HOST_PTR;
      pages_ = Pages(total, fence);
    }
    whole_ = cl::Buffer(cl_.context, flags, total, svm_ ? svm_.get() : pages_.data());
    *handle_ = {whole_, whole_, guards ? before : 0, nullptr};
    if (svm_) handle_->svm = svm_.get() + handle_->offset;
    if (!guards) return;
    const cl_buffer_region region{before, inside};
    if (before > 0)
      handle_->argument = whole_.createSubBuffer(flags_for(placement.access), CL_BUFFER_CREATE_TYPE_REGION, &region);
    guards_.emplace(cl_.queue, whole_, layout_.type(), before, layout_.bytes(), total);
  }

  Buffer(const Buffer&) = delete;
  Buffer& operator=(const Buffer&) = delete;
  ~Buffer() override {
    // The driver must be done with the pages before they go.
    clFinish(cl_.queue());
    *handle_ = {};
  }

  Array poison(Marker marker) override {
    Array element = poison_element(layout_.type(), marker);
    if (!fill_on_device(element))
      write([&](std::byte* to, size_t /*first*/, size_t count) { repeat(element, to, count); });
    return element;
  }

  void copy_from(Memory& other) override {
    if (layout_.count() == 0) return;
    cl_.queue.enqueueCopyBuffer(cl::Buffer(other.handle().whole(), true), whole_, other.handle().offset, offset_of(0),
                                layout_.bytes());
    cl_.queue.finish();
  }

  void clear(size_t count) override {
    if (count > 0) cl_.queue.enqueueFillBuffer(whole_, cl_ulong{0}, offset_of(0), size_of(count));
  }

  void request_guards() override {
    if (guards_) guards_->request();
  }
  std::optional<Overrun> overrun() override { return guards_ ? guards_->overrun() : std::nullopt; }

  [[nodiscard]] std::span<const std::byte> host_bytes() const override {
    return pages_.data() == nullptr ? std::span<const std::byte>()
                                    : std::span(pages_.data() + offset_of(0), layout_.bytes());
  }

 protected:
  virtual bool fill_on_device(const Array& /*element*/) { return false; }
  [[nodiscard]] size_t size_of(size_t count) const { return count * layout_.type().size(); }
  [[nodiscard]] size_t offset_of(size_t index) const { return handle_->offset + size_of(index); }

  /// Elements in memory of their own.
  [[nodiscard]] std::pair<std::byte*, Window> new_window(size_t first, size_t count) const {
    const auto array = std::make_shared<Array>(Layout(layout_.type(), {count}));
    return {array->data(), {{array, array->data()}, first, count}};
  }

  Device::Handles& cl_;
  Layout layout_;
  Pages pages_;
  std::shared_ptr<std::byte> svm_;
  cl::Buffer whole_;
  std::optional<Guards> guards_;
};

/// A buffer that is written and read in place. On a CPU that moves no data at all.
class MappedBuffer : public Buffer {
 public:
  using Buffer::Buffer;

  void write(const Producer& produce) override {
    if (layout_.count() > 0) produce(map(CL_MAP_WRITE_INVALIDATE_REGION).get(), 0, layout_.count());
  }

  Window read(size_t /*first*/, size_t /*count*/) override {
    return layout_.count() == 0 ? new_window(0, 0).second : Window{map(CL_MAP_READ), 0, layout_.count()};
  }

 private:
  std::shared_ptr<std::byte> map(cl_map_flags flags) {
    void* data = cl_.queue.enqueueMapBuffer(whole_, CL_TRUE, flags, offset_of(0), layout_.bytes());
    return {static_cast<std::byte*>(data), [queue = cl_.queue, buffer = whole_](std::byte* mapped) {
              clEnqueueUnmapMemObject(queue(), buffer(), mapped, 0, nullptr, nullptr);
            }};
  }
};

/// A buffer on a device with its own memory. Large transfers go piece by piece through pinned memory, each overlapping
/// the host's work on the next, so the host never holds more than two pieces.
class StagedBuffer : public Buffer {
 public:
  using Buffer::Buffer;

  void write(const Producer& produce) override {
    if (layout_.count() == 0) return;
    if (is_small(layout_.count())) {
      const auto [data, window] = new_window(0, layout_.count());
      produce(data, 0, layout_.count());
      cl_.queue.enqueueWriteBuffer(whole_, CL_TRUE, offset_of(0), layout_.bytes(), data);
      return;
    }
    std::shared_ptr<Staging> under_way;
    for (size_t first = 0; first < layout_.count(); first += piece()) {
      const size_t count = std::min(piece(), layout_.count() - first);
      const std::shared_ptr<Staging> staging = cl_.lend_staging();
      produce(staging->data, first, count);
      cl_.queue.enqueueWriteBuffer(whole_, CL_FALSE, offset_of(first), size_of(count), staging->data, nullptr,
                                   &staging->transfer);
      cl_.queue.flush();
      under_way = staging;
    }
    cl_.queue.finish();
  }

  Window read(size_t first, size_t count) override {
    // A whole buffer stays in view for good, so it must not keep pinned memory.
    if (!is_small(count) && count <= piece() && count < layout_.count()) return read_piece(first, count);
    const auto [data, window] = new_window(first, count);
    if (count > 0 && is_small(count))
      cl_.queue.enqueueReadBuffer(whole_, CL_TRUE, offset_of(first), size_of(count), data);
    for (size_t done = 0; done < count && !is_small(count); done += piece()) {
      const Window part = read_piece(first + done, std::min(piece(), count - done));
      parallel_copy(data + size_of(done), part.data.get(), size_of(part.count));
    }
    return window;
  }

  void forget_reads() override { ahead_.reset(); }

 private:
  struct Piece {
    std::shared_ptr<Staging> staging;
    size_t first;
    size_t count;
  };

  [[nodiscard]] size_t piece() const { return cl_.staging_size / layout_.type().size(); }
  /// Too small to be worth pinning memory for.
  [[nodiscard]] bool is_small(size_t count) const { return size_of(count) < cl_.staging_size / 2; }

  Piece request(size_t first, size_t count) {
    const std::shared_ptr<Staging> staging = cl_.lend_staging();
    cl_.queue.enqueueReadBuffer(whole_, CL_FALSE, offset_of(first), size_of(count), staging->data, nullptr,
                                &staging->transfer);
    cl_.queue.flush();
    return {staging, first, count};
  }

  Window read_piece(size_t first, size_t count) {
    const Piece wanted = ahead_ && ahead_->first == first && ahead_->count == count ? *ahead_ : request(first, count);
    ahead_.reset();
    if (const size_t next = first + count; next < layout_.count())
      ahead_ = request(next, std::min(count, layout_.count() - next));
    wanted.staging->transfer.wait();
    return {{wanted.staging, wanted.staging->data}, first, count};
  }

  bool fill_on_device(const Array& element) override {
    // A pattern is a power of two of at most 128 bytes, which every scalar and vector is.
    if (!layout_.type().is_numeric() || layout_.count() == 0) return false;
    // NVIDIA's fill never ends on 8 GiB, so one stretch is filled and then copied.
    const size_t stretch = std::min(layout_.bytes(), size_t{1} << 30);
    const cl_int status = clEnqueueFillBuffer(cl_.queue(), whole_(), element.data(), size_of(1), offset_of(0), stretch,
                                              0, nullptr, nullptr);
    if (status != CL_SUCCESS) throw cl::Error(status, "clEnqueueFillBuffer");
    for (size_t done = stretch; done < layout_.bytes(); done += stretch) {
      cl_.queue.enqueueCopyBuffer(whole_, whole_, offset_of(0), offset_of(0) + done,
                                  std::min(stretch, layout_.bytes() - done));
    }
    cl_.queue.finish();
    return true;
  }

  std::optional<Piece> ahead_;
};

}  // namespace

Memory::Memory() : handle_(std::make_unique<Handle>()) {}
Memory::~Memory() = default;

cl_mem_flags flags_for(Access access) {
  if (access == Access::read_write) return CL_MEM_READ_WRITE;
  return access == Access::read ? CL_MEM_READ_ONLY : CL_MEM_WRITE_ONLY;
}

std::unique_ptr<Memory> allocate(Device& device, const Layout& layout, const Placement& placement, bool guards) {
  const size_t bytes = placement.image ? layout.count() * placement.image->size() : layout.bytes();
  if (bytes > device.info().largest_buffer) {
    raise(Status::error, "{} takes {}, and the device allows {} in one buffer (CL_DEVICE_MAX_MEM_ALLOC_SIZE)",
          layout.text(), bytes_text(bytes), bytes_text(device.info().largest_buffer));
  }
  if (placement.image) return allocate_image(device, layout, placement);
  if (placement.mapped || !device.handles().stages || layout.type().size() > device.handles().staging_size)
    return std::make_unique<MappedBuffer>(device, layout, placement, guards);
  return std::make_unique<StagedBuffer>(device, layout, placement, guards);
}

}  // namespace clrun
