// A host program for run.py to capture: launches COUNT FLOATS
// It prints the seconds for each launch on a buffer of that size, and for each copy of the buffer to new memory.

#define CL_TARGET_OPENCL_VERSION 300
#include <CL/cl.h>

#include <array>
#include <chrono>
#include <cstdio>
#include <memory>
#include <string>

namespace {

double seconds_for_each(size_t count, cl_command_queue queue, const auto& command) {
  const auto start = std::chrono::steady_clock::now();
  for (size_t i = 0; i < count; ++i) command();
  clFinish(queue);
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count() / static_cast<double>(count);
}

cl_context any_context() {
  std::array<cl_platform_id, 8> platforms{};
  clGetPlatformIDs(platforms.size(), platforms.data(), nullptr);
  for (const cl_device_type type : std::array<cl_device_type, 2>{CL_DEVICE_TYPE_GPU, CL_DEVICE_TYPE_CPU}) {
    for (cl_platform_id platform : platforms) {
      if (cl_device_id device = nullptr; clGetDeviceIDs(platform, type, 1, &device, nullptr) == CL_SUCCESS)
        return clCreateContext(nullptr, 1, &device, nullptr, nullptr, nullptr);
    }
  }
  return nullptr;
}

}  // namespace

int main(int argc, char** argv) {
  cl_context context = any_context();
  if (argc != 3 || context == nullptr) return 1;
  const size_t count = std::stoul(argv[1]);
  const size_t bytes = std::stoul(argv[2]) * sizeof(float);
  cl_device_id device = nullptr;
  clGetContextInfo(context, CL_CONTEXT_DEVICES, sizeof(void*), &device, nullptr);
  cl_command_queue queue = clCreateCommandQueueWithProperties(context, device, nullptr, nullptr);
  const char* source = "kernel void add(global float* x, float more) { x[get_global_id(0)] += more; }";
  cl_program program = clCreateProgramWithSource(context, 1, &source, nullptr, nullptr);
  clBuildProgram(program, 0, nullptr, "", nullptr, nullptr);
  cl_kernel kernel = clCreateKernel(program, "add", nullptr);
  cl_mem buffer = clCreateBuffer(context, CL_MEM_READ_WRITE, bytes, nullptr, nullptr);
  const float one = 1;
  clEnqueueFillBuffer(queue, buffer, &one, sizeof one, 0, bytes, 0, nullptr, nullptr);

  cl_int status = CL_SUCCESS;
  const auto launch = [&] {
    const size_t items = 64;
    clSetKernelArg(kernel, 0, sizeof(void*), &buffer);
    clSetKernelArg(kernel, 1, sizeof one, &one);
    status |= clEnqueueNDRangeKernel(queue, kernel, 1, nullptr, &items, nullptr, 0, nullptr, nullptr);
  };
  const auto copy = [&] {
    const auto memory = std::make_unique_for_overwrite<char[]>(bytes);  // NOLINT(*-avoid-c-arrays)
    status |= clEnqueueReadBuffer(queue, buffer, CL_TRUE, 0, bytes, memory.get(), 0, nullptr, nullptr);
  };
  // The driver may compile in the first.
  seconds_for_each(1, queue, launch);
  const double each_launch = seconds_for_each(count, queue, launch);
  std::printf("%g %g\n", each_launch, seconds_for_each(3, queue, copy));
  return status == CL_SUCCESS ? 0 : 1;
}
