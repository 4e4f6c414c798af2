#include "worker/sanitize/local_size.hpp"

#include <algorithm>
#include <bit>

#include "worker/build/probe.hpp"

namespace clrun {
namespace {

Shape local_size_of(const NdRange& range, Session& session) {
  // OpenCL has no call that tells it.
  constexpr const char* text = R"(
__kernel void tell(__global uint* sizes) {
  if (get_global_id(0) + get_global_id(1) + get_global_id(2) != 0) return;
  for (int d = 0; d < 3; ++d) sizes[d] = get_local_size(d);
})";
  if (!range.local.empty()) return range.local;
  Shape& chosen = session.chosen_local_sizes[range.global];
  if (!chosen.empty()) return chosen;
  const std::vector<uint32_t> sizes = output_of<uint32_t>(
      session.device, Program(session.device, text, "", session.uses_cache).kernel("tell"), 3, {range.global, {}, {}});
  chosen.assign(sizes.begin(), sizes.begin() + static_cast<ptrdiff_t>(range.global.size()));
  return chosen;
}

}  // namespace

Groups groups_for_copy(const ReadyLaunch& launch, bool are_true, size_t usual_size, Session& session) {
  const NdRange& range = launch.range;
  if (are_true) return {range, local_size_of(range, session)};
  return {range,
          Groups::local_size_for(range.global, std::min(usual_size, std::bit_floor(launch.kernel.largest_group())))};
}

}  // namespace clrun
