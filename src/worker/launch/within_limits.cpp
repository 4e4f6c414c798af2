#include "worker/launch/within_limits.hpp"

#include <numeric>

namespace clrun {

void require_within(const DeviceLimits& limits, const step::Launch& launch, const Signature& signature,
                    const Kernel& kernel, const std::vector<TakenBuffer>& taken, const NdRange& range) {
  const auto require_bytes = [](const Location& place, const std::string& what, size_t bytes, uint64_t most,
                                const char* limit) {
    if (bytes > most) place.raise(Status::error, "{} takes {} bytes, and the limit {} is {}", what, bytes, limit, most);
  };
  if (std::accumulate(range.local.begin(), range.local.end(), size_t{1}, std::multiplies()) > limits.largest_group) {
    const Location place = launch.local.empty() ? launch.kernel_location : launch.local[0].site.location();
    place.raise(Status::error, "a work-group has {} work-items, and the limit largest_group is {}",
                extents_text(range.local), limits.largest_group);
  }
  if (limits.local_memory != UINT64_MAX)
    require_bytes(launch.kernel_location, "the local memory of " + signature.name, kernel.local_bytes(),
                  limits.local_memory, "local_memory");
  for (const TakenBuffer& argument : taken) {
    const Buffer& buffer = *argument.buffer;
    const Layout& layout = buffer.layout();
    require_bytes(buffer.spec->location, buffer.name, layout.bytes(), limits.largest_buffer, "largest_buffer");
    if (signature.parameters[argument.index].space != "constant") continue;
    require_bytes(argument.location, "the __constant parameter " + signature.parameters[argument.index].name,
                  argument.part ? argument.part->count * layout.type().size() : layout.bytes(), limits.constant_memory,
                  "constant_memory");
  }
}

}  // namespace clrun
