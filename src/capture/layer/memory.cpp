#include "capture/layer/memory.hpp"

#include <map>

#include "capture/layer/tracked.hpp"

namespace clrun::layer {
namespace {

/// The driver is asked for all the rest when it is needed.
struct IsHeld {};

struct SvmAllocations {
  struct Facts {
    size_t size;
    cl_svm_mem_flags flags;
  };

  std::mutex mutex;
  std::map<void*, Facts, std::greater<>> by_start;
};

SvmAllocations& svm() {
  static auto* const all = new SvmAllocations;
  return *all;
}

template <auto create, class Handle, class... Arguments>
Handle holding(Arguments... arguments) {
  return tracked<Handle, IsHeld>().add((driver.*create)(arguments...), {});
}

void* allocate_svm(cl_context context, cl_svm_mem_flags flags, size_t size, cl_uint alignment) {
  void* start = driver.clSVMAlloc(context, flags, size, alignment);
  const std::scoped_lock lock(svm().mutex);
  if (start == nullptr) return nullptr;
  // Those that a queue has freed are forgotten only now, since launches may come between the command and its effect.
  auto& all = svm().by_start;
  all.erase(all.upper_bound(static_cast<char*>(start) + size), all.upper_bound(start));
  all[start] = {size, flags};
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
  if (!tracked<cl_mem, IsHeld>().find(memory)) return std::nullopt;
  const auto flags = of_memory<cl_mem_flags>(memory, CL_MEM_FLAGS);
  const auto type = of_memory<cl_mem_object_type>(memory, CL_MEM_TYPE);
  LiveMemory live{handle, {}, (flags & (CL_MEM_HOST_NO_ACCESS | CL_MEM_HOST_WRITE_ONLY)) == 0, ""};
  note_access(flags, live.record);
  if (type == CL_MEM_OBJECT_BUFFER) {
    live.record.bytes = of_memory<size_t>(memory, CL_MEM_SIZE);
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
  live.record.kind = spool::Memory::Kind::svm;
  live.record.bytes = facts.size;
  live.record.start = number_of(start);
  live.record.end = number_of(start) + facts.size;
  note_access(facts.flags, live.record);
  return number_of(pointer) < live.record.end ? std::optional(live) : std::nullopt;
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
  calls.clCreateBuffer = holding<&Calls::clCreateBuffer>;
  calls.clCreateBufferWithProperties = holding<&Calls::clCreateBufferWithProperties>;
  calls.clCreateSubBuffer = holding<&Calls::clCreateSubBuffer>;
  calls.clCreateImage = holding<&Calls::clCreateImage>;
  calls.clCreateImageWithProperties = holding<&Calls::clCreateImageWithProperties>;
  calls.clCreateImage2D = holding<&Calls::clCreateImage2D>;
  calls.clCreateImage3D = holding<&Calls::clCreateImage3D>;
  calls.clCreatePipe = holding<&Calls::clCreatePipe>;
  calls.clCreateFromGLBuffer = holding<&Calls::clCreateFromGLBuffer>;
  calls.clCreateFromGLTexture = holding<&Calls::clCreateFromGLTexture>;
  calls.clCreateSampler = holding<&Calls::clCreateSampler>;
  calls.clCreateSamplerWithProperties = holding<&Calls::clCreateSamplerWithProperties>;
  calls.clSVMAlloc = allocate_svm;
  calls.clSVMFree = free_svm;
  count_references<cl_mem, IsHeld, &Calls::clRetainMemObject, &Calls::clReleaseMemObject>(calls);
  count_references<cl_sampler, IsHeld, &Calls::clRetainSampler, &Calls::clReleaseSampler>(calls);
}

}  // namespace clrun::layer
