#include "worker/fill/rewinder.hpp"

namespace clrun {

void Rewinder::rewind() {
  buffers_.forget_reads();
  for (Buffer& buffer : buffers_.all()) {
    buffer.allocation = buffer.home;
    buffer.sets = 0;
    if (buffer.home->initial() != buffer.first_put) {
      buffers_.put(buffer, buffer.first_put);
    } else if (buffer.first_put && buffer.home->state() == Allocation::State::written) {
      restore(buffer);
    }
  }
}

void Rewinder::restore(Buffer& buffer) {
  std::unique_ptr<Memory>& copy = copies_[&buffer];
  if (copy) return buffer.home->memory().copy_from(*copy);
  buffers_.put(buffer, buffer.first_put);
  copy = buffer.home->allocate_spare();
  copy->copy_from(buffers_.take(buffer, false));
}

}  // namespace clrun
