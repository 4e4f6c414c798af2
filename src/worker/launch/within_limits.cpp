#include "worker/launch/within_limits.hpp"

#include <numeric>

#include "source/text/ptx.hpp"

namespace clrun {
namespace {

/// NVIDIA's driver adds a byte of its own and aligns what follows, so a kernel that just fits would seem not to.
size_t local_bytes_of(const Kernel& kernel, const Signature& signature, const UserProgram& program,
                      const Quirks& quirks) {
  constexpr size_t most_padding = 256;
  const size_t told = kernel.local_bytes();
  if (!quirks.invents_local_memory) return told;
  size_t declared = local_bytes_in_ptx(program.built().binary(), signature.name);
  for (size_t index = 0; index < signature.parameters.size(); ++index)
    declared += signature.parameters[index].space == "local" ? kernel.local_argument(index) : 0;
  return declared + most_padding < told ? told : declared;
}

}  // namespace

void require_within(const DeviceLimits& limits, const step::Launch& launch, const Signature& signature,
                    const UserProgram& program, const Quirks& quirks, const Kernel& kernel,
                    const std::vector<TakenBuffer>& taken, const NdRange& range) {
  const auto require_bytes = [](const Location& place, const std::string& what, size_t bytes, uint64_t most,
                                const char* limit) {
    if (bytes > most) place.raise(Status::error, "{} takes {} bytes, and the limit {} is {}", what, bytes, limit, most);
  };
  if (std::accumulate(range.local.begin(), range.local.end(), size_t{1}, std::multiplies()) > limits.largest_group) {
    const Location place = launch.local.empty() ? launch.kernel_location : launch.local[0].site.location();
    place.raise(Status::error, "a work-group has {} work-items, and the limit largest_group is {}",
                extents_text(range.local), limits.largest_group);
  }
  if (limits.local_memory != UINT64_MAX && kernel.local_bytes() > limits.local_memory)
    require_bytes(launch.kernel_location, "the local memory of " + signature.name,
                  local_bytes_of(kernel, signature, program, quirks), limits.local_memory, "local_memory");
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
