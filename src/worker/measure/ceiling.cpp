#include "worker/measure/ceiling.hpp"

#include <algorithm>
#include <cmath>

#include "core/base/cache.hpp"

namespace clrun {
namespace {

constexpr const char* measuring_kernels = R"(
__kernel void copy(__global const float4* from, __global float4* to) { to[get_global_id(0)] = from[get_global_id(0)]; }

__kernel void evict(__global const float4* from, __global float4* never) {
  const float4 value = from[get_global_id(0)];
  if (value.x + value.y + value.z + value.w == 1) *never = value;
}

// Twelve chains that do not wait for each other keep every arithmetic unit busy.
#define EACH(DO) DO(0) DO(1) DO(2) DO(3) DO(4) DO(5) DO(6) DO(7) DO(8) DO(9) DO(10) DO(11)
#define START(n) LANES x##n = (LANES)(get_global_id(0) + n) + to[0];
#define STEP(n) x##n = x##n * scale + scale;
#define ADD(n) +x##n
__kernel void multiply_add(__global LANES* to, float scale) {
  EACH(START)
  for (int turn = 0; turn < TURNS / 8; ++turn) { EACH(STEP) EACH(STEP) EACH(STEP) EACH(STEP) EACH(STEP) EACH(STEP) EACH(STEP) EACH(STEP) }
  to[1 + get_global_id(0)] = EACH(ADD);
}
)";

constexpr size_t turns = 4096;
constexpr size_t chains = 12;

/// A CPU needs vectors to reach its peak.
size_t lanes_for(const DeviceInfo& device) { return device.is_cpu() ? 8 : 1; }

Program build_kernels(Device& device, bool cache) {
  return {device, measuring_kernels,
          fmt::format("-DTURNS={} -DLANES={}", turns, Type::vector(Scalar::f32, lanes_for(device.info())).name()),
          cache};
}

/// float4s enough to dwarf any cache. Drivers understate theirs: an H100 says 4 MiB of its 50.
size_t beyond_caches(const DeviceInfo& device, size_t least_bytes) {
  return std::bit_floor(std::min<uint64_t>(
             {std::max<size_t>(least_bytes, 4 * device.cache), device.largest_buffer, device.memory / 8})) /
         16;
}

std::unique_ptr<Memory> new_vectors(Device& device, size_t count) {
  std::unique_ptr<Memory> memory = allocate(device, Layout(Type::vector(Scalar::u32, 4), {count}), {}, false);
  memory->poison(Marker::first);
  return memory;
}

double best_seconds(Kernel& kernel, const NdRange& range) {
  double best = INFINITY;
  for (int run = 0; run < 8; ++run) best = std::min(best, kernel.launch(range));
  return best;
}

Ceiling measure(Device& device, bool cache) {
  const DeviceInfo& info = device.info();
  Program program = build_kernels(device, cache);
  const size_t count = beyond_caches(info, size_t{1} << (info.is_cpu() ? 28 : 30));
  const std::unique_ptr<Memory> from = new_vectors(device, count);
  const std::unique_ptr<Memory> to = new_vectors(device, count);
  Kernel copy = program.kernel("copy");
  copy.set_memory(0, from.get());
  copy.set_memory(1, to.get());
  const double copy_seconds = best_seconds(copy, {{count}, {}, {}});

  const size_t items = std::min<size_t>(count / 4, info.compute_units * (info.is_cpu() ? 512 : 16384));
  const float scale = 0.5F;
  Kernel arithmetic = program.kernel("multiply_add");
  arithmetic.set_memory(0, to.get());
  arithmetic.set_value(1, std::as_bytes(std::span(&scale, 1)));
  return {
      static_cast<double>(32 * count) / copy_seconds,
      static_cast<double>(2 * items * turns * chains * lanes_for(info)) / best_seconds(arithmetic, {{items}, {}, {}})};
}

}  // namespace

Ceiling ceiling_of(Session& session, Timeline& timeline) {
  if (session.ceiling) return *session.ceiling;
  const std::string key = fmt::format("{}{}", session.device.identity(), session.device.info().compute_units);
  if (const std::optional<std::string> kept = session.uses_cache ? cache::read("ceilings", key) : std::nullopt) {
    const Strings numbers = words_of(*kept);
    return {std::stod(numbers.at(0)), std::stod(numbers.at(1))};
  }
  timeline.begin(Work::device, "to measure its ceilings");
  const Ceiling ceiling = session.ceiling.emplace(measure(session.device, session.uses_cache));
  if (session.uses_cache)
    cache::write("ceilings", key, fmt::format("{} {}", ceiling.bytes_per_second, ceiling.flops_per_second));
  return ceiling;
}

CacheFlush::CacheFlush(Session& session)
    : program_(build_kernels(session.device, session.uses_cache)),
      count_(beyond_caches(session.device.info(), size_t{1} << (session.device.info().is_cpu() ? 26 : 28))),
      memory_(new_vectors(session.device, count_)) {}

// Reading leaves the caches clean, so that the timed kernel does not pay for writing them back.
void CacheFlush::run() {
  Kernel evict = program_.kernel("evict");
  evict.set_memory(0, memory_.get());
  evict.set_memory(1, memory_.get());
  evict.launch({{count_}, {}, {}});
}

}  // namespace clrun
