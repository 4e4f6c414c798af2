#include "capture/layer/memory.hpp"

#include <atomic>
#include <map>

#include "capture/layer/clearing.hpp"
#include "capture/layer/tracked.hpp"

namespace clrun::layer {
namespace {

/// The driver is asked for all the rest when it is needed.
struct IsHeld {};

struct MemoryFacts {
  bool is_cleared = false;  ///< The driver then has a flag for it that the program has not given.
  bool is_stale = false;
  /// Until any command may have written it, or it has got a view.
  std::shared_ptr<std::atomic<bool>> is_unwritten = nullptr;
};

auto& memories() { return tracked<cl_mem, MemoryFacts>(); }

constexpr const char* stale_memory = "memory that is larger than --capture-limit, or could not be cleared";

struct SvmAllocations {
  struct Facts {
    size_t size;
    cl_svm_mem_flags flags;
    bool is_stale;
  };

  std::mutex mutex;
  std::map<void*, Facts, std::greater<>> by_start;
};

SvmAllocations& svm() {
  static auto* const all = new SvmAllocations;
  return *all;
}

template <auto create, class Facts, class Handle, class... Arguments>
Handle holding(Arguments... arguments) {
  return tracked<Handle, Facts>().add((driver.*create)(arguments...), {});
}

/// A view of a `parent` is as that is.
cl_mem hold(cl_mem memory, const Start& start, cl_mem parent = nullptr) {
  const std::shared_ptr<MemoryFacts> inherited = memories().find(parent);
  note_use(parent);
  return memories().add(memory, inherited ? *inherited
                                          : MemoryFacts{start.is_cleared(), start.is_stale(),
                                                        std::make_shared<std::atomic<bool>>(start.is_cleared())});
}

/// Properties may name memory of another API.
bool are_none(const cl_mem_properties* properties) { return properties == nullptr || properties[0] == 0; }

cl_mem create_buffer(cl_context context, cl_mem_flags flags, size_t size, void* data, cl_int* status) {
  const Start start(flags, data, size);
  return hold(driver.clCreateBuffer(context, start.flags, size, start.data, status), start);
}

cl_mem create_buffer_with_properties(cl_context context, const cl_mem_properties* properties, cl_mem_flags flags,
                                     size_t size, void* data, cl_int* status) {
  const Start start(flags, data, are_none(properties) ? size : 0);
  return hold(driver.clCreateBufferWithProperties(context, properties, start.flags, size, start.data, status), start);
}

cl_mem create_sub_buffer(cl_mem parent, cl_mem_flags flags, cl_buffer_create_type type, const void* region,
                         cl_int* status) {
  return hold(driver.clCreateSubBuffer(parent, flags, type, region, status), {flags, nullptr, 0}, parent);
}

cl_mem create_image(cl_context context, cl_mem_flags flags, const cl_image_format* format, const cl_image_desc* shape,
                    void* data, cl_int* status) {
  const Start start(flags, data, most_bytes_of(format, shape));
  return hold(driver.clCreateImage(context, start.flags, format, shape, start.data, status), start,
              shape != nullptr ? shape->mem_object : nullptr);
}

cl_mem create_image_with_properties(cl_context context, const cl_mem_properties* properties, cl_mem_flags flags,
                                    const cl_image_format* format, const cl_image_desc* shape, void* data,
                                    cl_int* status) {
  const Start start(flags, data, are_none(properties) ? most_bytes_of(format, shape) : 0);
  return hold(driver.clCreateImageWithProperties(context, properties, start.flags, format, shape, start.data, status),
              start, shape != nullptr ? shape->mem_object : nullptr);
}

cl_mem create_image_2d(cl_context context, cl_mem_flags flags, const cl_image_format* format, size_t width,
                       size_t height, size_t row_pitch, void* data, cl_int* status) {
  const cl_image_desc shape{CL_MEM_OBJECT_IMAGE2D, width, height, 1, 0, row_pitch, 0, 0, 0, {}};
  const Start start(flags, data, most_bytes_of(format, &shape));
  return hold(driver.clCreateImage2D(context, start.flags, format, width, height, row_pitch, start.data, status),
              start);
}

cl_mem create_image_3d(cl_context context, cl_mem_flags flags, const cl_image_format* format, size_t width,
                       size_t height, size_t depth, size_t row_pitch, size_t slice_pitch, void* data, cl_int* status) {
  const cl_image_desc shape{CL_MEM_OBJECT_IMAGE3D, width, height, depth, 0, row_pitch, slice_pitch, 0, 0, {}};
  const Start start(flags, data, most_bytes_of(format, &shape));
  return hold(driver.clCreateImage3D(context, start.flags, format, width, height, depth, row_pitch, slice_pitch,
                                     start.data, status),
              start);
}

/// For a call whose argument at `place` is memory that it may write.
template <auto call, size_t place, class Result, class... Arguments>
Result writing(Arguments... arguments) {
  note_use(std::get<place>(std::tie(arguments...)));
  return (driver.*call)(arguments...);
}

cl_int get_memory_info(cl_mem memory, cl_mem_info question, size_t size, void* answer, size_t* needed) {
  const cl_int status = driver.clGetMemObjectInfo(memory, question, size, answer, needed);
  if (question != CL_MEM_FLAGS || status != CL_SUCCESS || answer == nullptr) return status;
  if (const std::shared_ptr<MemoryFacts> facts = memories().find(memory); facts && facts->is_cleared)
    *static_cast<cl_mem_flags*>(answer) &= ~cl_mem_flags{CL_MEM_COPY_HOST_PTR};
  return status;
}

void* allocate_svm(cl_context context, cl_svm_mem_flags flags, size_t size, cl_uint alignment) {
  void* start = driver.clSVMAlloc(context, flags, size, alignment);
  if (start == nullptr) return nullptr;
  const bool is_cleared = clear_svm(context, flags, start, size);
  const std::scoped_lock lock(svm().mutex);
  // Those that a queue has freed are forgotten only now, since launches may come between the command and its effect.
  auto& all = svm().by_start;
  all.erase(all.upper_bound(static_cast<char*>(start) + size), all.upper_bound(start));
  all[start] = {size, flags, !is_cleared};
  return start;
}

void free_svm(cl_context context, void* start) {
  {
    const std::scoped_lock lock(svm().mutex);
    svm().by_start.erase(start);
  }
  driver.clSVMFree(context, start);
}

template <class Value>
Value of_memory(cl_mem memory, cl_mem_info question) {
  return value_from<Value>(driver.clGetMemObjectInfo, memory, question);
}

template <class Value = size_t>
Value of_image(cl_mem image, cl_image_info question) {
  return value_from<Value>(driver.clGetImageInfo, image, question);
}

void note_access(cl_mem_flags flags, spool::Memory& record) {
  record.may_be_read = (flags & CL_MEM_WRITE_ONLY) == 0;
  record.may_be_written = (flags & CL_MEM_READ_ONLY) == 0;
}

void note_place(cl_mem memory, spool::Memory& record) {
  const auto size = of_memory<size_t>(memory, CL_MEM_SIZE);
  while (auto* const parent = of_memory<cl_mem>(memory, CL_MEM_ASSOCIATED_MEMOBJECT)) {
    record.start += of_memory<size_t>(memory, CL_MEM_OFFSET);
    memory = parent;
  }
  const bool is_the_hosts = (of_memory<cl_mem_flags>(memory, CL_MEM_FLAGS) & CL_MEM_USE_HOST_PTR) != 0;
  record.parent = is_the_hosts ? 0 : number_of(memory);
  if (is_the_hosts) record.start += number_of(of_memory<void*>(memory, CL_MEM_HOST_PTR));
  record.end = record.start + std::max(size, record.bytes);
}

void note_image(cl_mem image, cl_mem_object_type type, spool::Memory& record) {
  const auto format = of_image<cl_image_format>(image, CL_IMAGE_FORMAT);
  record.order = format.image_channel_order;
  record.format = format.image_channel_data_type;
  const bool is_array = type == CL_MEM_OBJECT_IMAGE1D_ARRAY || type == CL_MEM_OBJECT_IMAGE2D_ARRAY;
  record.kind = is_array ? spool::Memory::Kind::image_array : spool::Memory::Kind::image;
  std::vector<size_t> extents{of_image(image, CL_IMAGE_WIDTH)};
  if (type == CL_MEM_OBJECT_IMAGE2D || type == CL_MEM_OBJECT_IMAGE2D_ARRAY || type == CL_MEM_OBJECT_IMAGE3D)
    extents.push_back(of_image(image, CL_IMAGE_HEIGHT));
  if (type == CL_MEM_OBJECT_IMAGE3D) extents.push_back(of_image(image, CL_IMAGE_DEPTH));
  if (is_array) extents.push_back(of_image(image, CL_IMAGE_ARRAY_SIZE));
  record.dimensions = static_cast<uint32_t>(extents.size());
  extents.resize(3, 1);
  std::tie(record.width, record.height, record.depth) = std::tie(extents[0], extents[1], extents[2]);
  record.bytes = record.width * record.height * record.depth * of_image(image, CL_IMAGE_ELEMENT_SIZE);
}

}  // namespace

std::optional<LiveMemory> memory_object(void* handle) {
  auto* const memory = static_cast<cl_mem>(handle);
  const std::shared_ptr<MemoryFacts> facts = memories().find(memory);
  if (!facts) return std::nullopt;
  const auto flags = of_memory<cl_mem_flags>(memory, CL_MEM_FLAGS);
  const auto type = of_memory<cl_mem_object_type>(memory, CL_MEM_TYPE);
  LiveMemory live{
      handle, {}, (flags & (CL_MEM_HOST_NO_ACCESS | CL_MEM_HOST_WRITE_ONLY)) == 0, facts->is_stale ? stale_memory : ""};
  note_access(flags, live.record);
  if (type == CL_MEM_OBJECT_BUFFER) {
    live.record.bytes = of_memory<size_t>(memory, CL_MEM_SIZE);
    live.record.is_unwritten = facts->is_unwritten && *facts->is_unwritten;
  } else if (type == CL_MEM_OBJECT_PIPE) {
    live.obstacle = "a pipe";
  } else {
    note_image(memory, type, live.record);
    if (of_image<cl_uint>(memory, CL_IMAGE_NUM_MIP_LEVELS) > 1) live.obstacle = "an image with mipmaps";
  }
  note_place(memory, live.record);
  return live;
}

std::optional<LiveMemory> svm_around(void* pointer) {
  const std::scoped_lock lock(svm().mutex);
  const auto found = svm().by_start.lower_bound(pointer);
  if (found == svm().by_start.end()) return std::nullopt;
  const auto& [start, facts] = *found;
  LiveMemory live{
      start, {}, true, (facts.flags & CL_MEM_SVM_ATOMICS) != 0 ? "memory that the host may change meanwhile" : ""};
  if (facts.is_stale) live.obstacle = stale_memory;
  live.record.kind = spool::Memory::Kind::svm;
  live.record.bytes = facts.size;
  live.record.start = number_of(start);
  live.record.end = number_of(start) + facts.size;
  note_access(facts.flags, live.record);
  return number_of(pointer) < live.record.end ? std::optional(live) : std::nullopt;
}

void note_use(void* handle) {
  const std::shared_ptr<MemoryFacts> facts = memories().find(static_cast<cl_mem>(handle));
  if (facts && facts->is_unwritten) *facts->is_unwritten = false;
}

bool is_object(void* handle) {
  return memories().find(static_cast<cl_mem>(handle)) ||
         tracked<cl_sampler, IsHeld>().find(static_cast<cl_sampler>(handle));
}

std::optional<spool::Argument> sampler_argument(void* handle) {
  auto* const sampler = static_cast<cl_sampler>(handle);
  if (!tracked<cl_sampler, IsHeld>().find(sampler)) return std::nullopt;
  const auto ask = [&](cl_sampler_info question) {
    return value_from<cl_uint>(driver.clGetSamplerInfo, sampler, question);
  };
  spool::Argument argument;
  argument.kind = spool::Argument::Kind::sampler;
  argument.normalized = ask(CL_SAMPLER_NORMALIZED_COORDS);
  argument.address = ask(CL_SAMPLER_ADDRESSING_MODE);
  argument.filter = ask(CL_SAMPLER_FILTER_MODE);
  return argument;
}

void watch_memory(cl_icd_dispatch& calls) {
  using Calls = cl_icd_dispatch;
  calls.clCreateBuffer = create_buffer;
  calls.clCreateBufferWithProperties = create_buffer_with_properties;
  calls.clCreateSubBuffer = create_sub_buffer;
  calls.clCreateImage = create_image;
  calls.clCreateImageWithProperties = create_image_with_properties;
  calls.clCreateImage2D = create_image_2d;
  calls.clCreateImage3D = create_image_3d;
  calls.clGetMemObjectInfo = get_memory_info;
  calls.clEnqueueWriteBuffer = writing<&Calls::clEnqueueWriteBuffer, 1>;
  calls.clEnqueueWriteBufferRect = writing<&Calls::clEnqueueWriteBufferRect, 1>;
  calls.clEnqueueFillBuffer = writing<&Calls::clEnqueueFillBuffer, 1>;
  calls.clEnqueueMapBuffer = writing<&Calls::clEnqueueMapBuffer, 1>;
  calls.clEnqueueCopyBuffer = writing<&Calls::clEnqueueCopyBuffer, 2>;
  calls.clEnqueueCopyBufferRect = writing<&Calls::clEnqueueCopyBufferRect, 2>;
  calls.clEnqueueCopyImageToBuffer = writing<&Calls::clEnqueueCopyImageToBuffer, 2>;
  calls.clCreatePipe = holding<&Calls::clCreatePipe, MemoryFacts>;
  calls.clCreateFromGLBuffer = holding<&Calls::clCreateFromGLBuffer, MemoryFacts>;
  calls.clCreateFromGLTexture = holding<&Calls::clCreateFromGLTexture, MemoryFacts>;
  calls.clCreateSampler = holding<&Calls::clCreateSampler, IsHeld>;
  calls.clCreateSamplerWithProperties = holding<&Calls::clCreateSamplerWithProperties, IsHeld>;
  calls.clSVMAlloc = allocate_svm;
  calls.clSVMFree = free_svm;
  count_references<cl_mem, MemoryFacts, &Calls::clRetainMemObject, &Calls::clReleaseMemObject>(calls);
  count_references<cl_sampler, IsHeld, &Calls::clRetainSampler, &Calls::clReleaseSampler>(calls);
}

}  // namespace clrun::layer
