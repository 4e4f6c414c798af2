#include "worker/reference/external_reference.hpp"

#include "check/compare/inspect.hpp"
#include "core/base/hash.hpp"
#include "worker/fill/device_contents.hpp"

namespace clrun {

ContentsPtr start_of(const Buffer& buffer) {
  if (buffer.owner == nullptr) return buffer.first_put;
  return image_in(buffer.owner->first_put, buffer.name, buffer.layout(), buffer.allocation->placement);
}

bool has_changed(Buffers& buffers, Buffer& buffer) {
  if (buffer.owner != nullptr || buffer.allocation->state() != Allocation::State::written) return false;
  return !buffer.first_put || first_change(*buffer.first_put, *buffers.current(buffer));
}

uint64_t digest_of_starts(Buffers& buffers) {
  uint64_t digest = 0;
  for (const Buffer& buffer : buffers.all())
    digest = mix(mix(digest, buffer.layout().text()), buffer.first_put ? TableMemo::key_of(*buffer.first_put) : 0);
  return digest;
}

std::shared_ptr<const std::byte> copy_of(Contents& contents) {
  const Array copy(contents.layout);
  contents.copy_to(copy.data(), 0, copy.layout.count());
  return copy.pages.shared();
}

}  // namespace clrun
