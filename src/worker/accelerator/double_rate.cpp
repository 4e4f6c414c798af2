#include "worker/accelerator/double_rate.hpp"

#include <algorithm>
#include <cstring>

#include "core/base/cache.hpp"
#include "worker/device/program.hpp"

namespace clrun {
namespace {

constexpr double multiply_adds_of_an_item = 4 * 1024;
constexpr const char* measuring_kernel = R"(#pragma OPENCL EXTENSION cl_khr_fp64 : enable
kernel void multiply_add(global float* data, double scale) {
  const double small = data[0];
  double a = get_global_id(0), b = a + 1, c = a + 2, d = a + 3;
  for (int turn = 0; turn < 1024; ++turn) a = a * scale + scale, b = b * scale + scale, c = c * scale + scale, d = d * scale + scale;
  if (a + b + c + d < 0 || get_global_id(0) == 0) data[1] = small > 0 ? a + b + c + d : 0;
})";

double measure_doubles(Device& device) {
  Program program(device, measuring_kernel, "", false);
  const std::unique_ptr<Memory> data = allocate(device, Layout(Type(Scalar::f32), {2}), {}, false);
  const std::array<float, 2> given{1e-40F, 0};
  data->write([&](std::byte* to, size_t /*first*/, size_t /*count*/) { std::memcpy(to, given.data(), sizeof given); });
  const double scale = 0.5;
  Kernel kernel = program.kernel("multiply_add");
  kernel.set_memory(0, data.get());
  kernel.set_value(1, std::as_bytes(std::span(&scale, 1)));
  const size_t items = 2048 * device.info().compute_units;
  double best = INFINITY;
  for (int run = 0; run < 3; ++run) best = std::min(best, kernel.launch({{items}, {}, {}}));
  const bool keeps_small_floats = reinterpret_cast<const float*>(data->read(0, 2).data.get())[1] != 0;
  return keeps_small_floats ? multiply_adds_of_an_item * static_cast<double>(items) / std::max(best, 1e-6) : 0;
}

}  // namespace

double double_rate_of(Device& device, bool cache) {
  const std::string key = fmt::format("doubles\n{}{}", device.identity(), device.info().compute_units);
  if (const std::optional<std::string> kept = cache ? cache::read("ceilings", key) : std::nullopt)
    return std::stod(*kept);
  const double rate = measure_doubles(device);
  if (cache) cache::write("ceilings", key, fmt::format("{}", rate));
  return rate;
}

}  // namespace clrun
