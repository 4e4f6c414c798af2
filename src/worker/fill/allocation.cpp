#include "worker/fill/allocation.hpp"

#include <utility>

namespace clrun {

Allocation::Allocation(Device& device, Layout array_layout, const Placement& array_placement, Location location,
                       bool guards)
    : layout(std::move(array_layout)),
      placement(array_placement),
      device_(device),
      location_(std::move(location)),
      guards_(guards) {}

void Allocation::put(ContentsPtr contents) {
  initial_ = std::move(contents);
  if (memory_) memory_->forget_reads();
  state_ = State::on_host;
}

void Allocation::upload(Marker marker) {
  invariant(state_ == State::on_host, "contents are uploaded once");
  if (!memory_) memory_ = allocate(guards_);
  fill(marker);
  state_ = State::uploaded;
}

void Allocation::fill(Marker marker) {
  poison_.reset();
  if (initial_) {
    memory_->write([&](std::byte* to, size_t first, size_t count) { initial_->copy_to(to, first, count); });
  } else {
    poison_ = memory_->poison(marker);
  }
}

void Allocation::note_write() {
  invariant(state_ != State::on_host, "a launch takes only what is on the device");
  state_ = State::written;
}

void Allocation::lay_in_buffer(bool lies_in_buffer) {
  if (std::exchange(placement.lies_in_buffer, lies_in_buffer) == lies_in_buffer || !memory_) return;
  std::unique_ptr<Memory> other = allocate(false);
  other->copy_from(*memory_);
  memory_ = std::move(other);
}

Memory& Allocation::memory() const {
  invariant(has_memory(), "memory is used only after an upload");
  return *memory_;
}

std::unique_ptr<Memory> Allocation::allocate(bool guards) const {
  return location_.blame([&] { return clrun::allocate(device_, layout, placement, guards); });
}

}  // namespace clrun
