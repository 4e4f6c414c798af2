#include "run/buffers/buffers.hpp"

#include "job/data/initialise.hpp"
#include "run/buffers/device_contents.hpp"

namespace clrun {

void Buffers::create(const BufferSpec& spec, const Scope& scope, bool swapped) {
  timeline_.begin(Work::data, spec.name);
  const RunSettings& settings = request_.settings;
  const Initial initial = initialise(spec, scope, {request_.seed, 0, settings.edges});
  Placement placement = spec.placement;
  if (swapped) placement.access = Access::read_write;
  Buffer& buffer = *(by_name_[spec.name] = &buffers_.emplace_back());
  buffer.name = spec.name;
  buffer.spec = &spec;
  // Guard zones would hide overruns from Oclgrind.
  buffer.home = buffer.allocation = &allocations_.emplace_back(device_, initial.layout, placement, spec.location,
                                                               settings.guards && !settings.sanitize);
  put(buffer, as_placed(initial.contents, placement));
  buffer.first_put = buffer.before_launch = buffer.host_put;
}

void Buffers::put(Buffer& buffer, const ContentsPtr& contents) {
  read_.erase(&buffer);
  ledger_.note_change();
  buffer.host_put = contents;
  buffer.allocation->put(contents);
}

void Buffers::set(const step::Set& step, const Scope& scope) {
  timeline_.begin(Work::data, step.buffer);
  Buffer& buffer = (*this)[step.buffer];
  const Randomness randomness{request_.seed, ++buffer.sets, request_.settings.edges};
  put(buffer, as_placed(make_contents(buffer.name, buffer.layout(), step.initialiser, scope, randomness),
                        buffer.allocation->placement));
}

void Buffers::swap(const step::Swap& step) {
  Buffer& first = (*this)[step.first];
  Buffer& second = (*this)[step.second];
  const auto kind = [](const Buffer& buffer) {
    const std::optional<PixelFormat>& image = buffer.allocation->placement.image;
    return buffer.layout().text() +
           (image ? fmt::format(" as a {} {} image", image->order->name, image->format->name) : "");
  };
  if (kind(first) != kind(second)) {
    refuse("only buffers of one type and shape can be swapped, but {} is {} and {} is {}", first.name, kind(first),
           second.name, kind(second));
  }
  std::swap(first.allocation, second.allocation);
  read_.erase(&first);
  read_.erase(&second);
  ledger_.note_change();
}

void Buffers::upload(Buffer& buffer) {
  if (buffer.allocation->state() != Allocation::State::on_host) return;
  timeline_.begin(Work::data, buffer.name);
  buffer.allocation->upload(ledger_.marker());
}

Memory& Buffers::take(Buffer& buffer, bool writes) {
  upload(buffer);
  Allocation& allocation = *buffer.allocation;
  if (writes) allocation.note_write();
  noisy_ |= allocation.initial() && allocation.initial()->scatter != Scatter::regular;
  return allocation.memory();
}

void Buffers::forget_reads() {
  read_.clear();
  ledger_.note_change();
  for (const Allocation& allocation : allocations_) {
    if (allocation.has_memory()) allocation.memory().forget_reads();
  }
}

void Buffers::remember(const Strings& names) {
  for (const std::string& name : names) {
    Buffer& buffer = (*this)[name];
    const Allocation& allocation = *buffer.allocation;
    buffer.before_launch = allocation.initial();
    if (allocation.state() != Allocation::State::written) continue;
    std::unique_ptr<Memory>& snapshot = snapshots_[&buffer];
    if (!snapshot) snapshot = allocation.allocate_spare();
    snapshot->forget_reads();
    snapshot->copy_from(allocation.memory());
    buffer.before_launch = contents_in(*snapshot, buffer, "before." + name);
  }
}

ContentsPtr Buffers::contents_in(Memory& memory, const Buffer& buffer, const std::string& ledger_name) {
  const Allocation& allocation = *buffer.allocation;
  ContentsPtr contents = device_contents(buffer.name, allocation.layout, allocation.placement, memory);
  contents->scatter = noisy_ ? Scatter::irregular : Scatter::regular;
  if (allocation.poison())
    contents->poison = ledger_.poison_of(ledger_name, *allocation.poison(), allocation.layout.count());
  return contents;
}

ContentsPtr Buffers::current(Buffer& buffer) {
  const Allocation& allocation = *buffer.allocation;
  if (allocation.state() == Allocation::State::on_host && allocation.initial()) return allocation.initial();
  upload(buffer);
  ContentsPtr& contents = read_[&buffer];
  if (!contents) contents = contents_in(allocation.memory(), buffer, buffer.name);
  contents->is_result = allocation.state() == Allocation::State::written;
  return contents;
}

}  // namespace clrun
