#include "worker/fill/buffers.hpp"

#include "check/compare/inspect.hpp"
#include "core/data/blocks.hpp"
#include "worker/fill/device_contents.hpp"

namespace clrun {

void Buffers::create(const BufferSpec& spec, Placement placement, const Scope& scope) {
  timeline_.begin(Work::data, spec.name);
  if (!spec.shares.empty()) {
    Buffer& owner = (*this)[spec.shares];
    if (options_.widen && has_floats(owner.layout().type()))
      refuse("the image {} lies in a buffer of floats", spec.name);
    Buffer& image = add(spec, layout_in(owner.layout(), spec, evaluate_shape(spec, scope)), placement);
    image.owner = &owner;
    owner.images.push_back(&image);
    image.before_launch = image.host_put = image_in(owner.host_put, image.name, image.layout(), placement);
    return;
  }
  if (placement.svm && !device_.info().svm)
    raise(Status::skipped, "the device lacks shared virtual memory, which {} asks for", spec.name);
  const Initial initial = initialise(spec, scope, randomness_for(spec.name, 0));
  // Until a launch says which kind of 1-D image it takes, it is of the kind that can be longer.
  placement.lies_in_buffer = placement.image && initial.layout.shape().size() == 1;
  Buffer& buffer = add(spec, initial.layout, placement);
  put(buffer, as_given(options_.correct ? options_.correct(spec.name, initial.contents) : initial.contents, placement));
  buffer.first_put = buffer.before_launch = buffer.host_put;
}

Buffer& Buffers::add(const BufferSpec& spec, const Layout& layout, const Placement& placement) {
  Buffer& buffer = *(by_name_[spec.name] = &buffers_.emplace_back());
  buffer.name = spec.name;
  buffer.spec = &spec;
  buffer.stated_type = layout.type();
  const bool widens = options_.widen && !placement.image && has_floats(layout.type());
  buffer.home = buffer.allocation =
      &allocations_.emplace_back(device_, widens ? Layout(layout.type().widened(), layout.shape()) : layout, placement,
                                 spec.location, options_.guards);
  buffer.allocation->number = allocations_.size();
  return buffer;
}

ContentsPtr Buffers::as_given(const ContentsPtr& contents, const Placement& placement) const {
  const ContentsPtr given = options_.perturbation != nullptr ? options_.perturbation->of(contents) : contents;
  return options_.widen && !placement.image ? options_.widen(given) : as_placed(given, placement);
}

Randomness Buffers::randomness_for(const std::string& name, uint64_t earlier_sets) const {
  const auto range = options_.integers.find(name);
  return {options_.seed, earlier_sets, options_.edges,
          range == options_.integers.end() ? std::nullopt : std::optional(range->second)};
}

BufferStarts Buffers::starts() const {
  BufferStarts all;
  for (const Buffer& buffer : buffers_) all.push_back(buffer.start());
  return all;
}

void Buffers::put(Buffer& buffer, const ContentsPtr& contents) {
  forget_reads_of(buffer);
  buffer.host_put = contents;
  buffer.allocation->put(contents);
  for (Buffer* image : buffer.images)
    image->host_put = image_in(contents, image->name, image->layout(), image->allocation->placement);
}

void Buffers::set(const step::Set& step, const Scope& scope) {
  timeline_.begin(Work::data, step.buffer);
  Buffer& buffer = (*this)[step.buffer];
  const Randomness randomness = randomness_for(buffer.name, ++buffer.sets);
  bool reads_results = false;
  Scope watched = scope;
  watched.contents = [&](const std::string& name, Moment moment) {
    ContentsPtr contents = scope.contents(name, moment);
    if (moment == Moment::shape || !contents || reads_results) return contents;
    const ContentsPtr& initial = (*this)[name].allocation->initial();
    reads_results =
        (*this)[name].is_set_from_results || (contents->is_result && (!initial || first_change(*initial, *contents)));
    return contents;
  };
  const ContentsPtr contents = make_contents(buffer.name, Layout(buffer.stated_type, buffer.layout().shape()),
                                             step.initialiser, watched, randomness);
  // In double, new data is the same as in float, and what the host makes of results is not rounded.
  if (reads_results && options_.widen && !buffer.is_image()) {
    put(buffer, make_contents(buffer.name, buffer.layout(), step.initialiser, scope, randomness));
  } else {
    put(buffer, as_given(contents, buffer.allocation->placement));
  }
  buffer.is_set_from_results = reads_results;
  if (has_launched_) return;
  buffer.first_put = buffer.host_put;
  buffer.is_as_initialised = false;
}

void Buffers::swap(const step::Swap& step) {
  Buffer& first = (*this)[step.first];
  Buffer& second = (*this)[step.second];
  const auto kind = [](const Buffer& buffer) {
    const std::optional<PixelFormat>& image = buffer.allocation->placement.image;
    return buffer.layout().text() + (image ? fmt::format(" as a {} {} image{}", image->order->name, image->format->name,
                                                         buffer.allocation->placement.is_array ? " array" : "")
                                           : "");
  };
  if (kind(first) != kind(second)) {
    refuse("only buffers of one type and shape can be swapped, but {} is {} and {} is {}", first.name, kind(first),
           second.name, kind(second));
  }
  std::swap(first.allocation, second.allocation);
  forget_reads_of(first);
  forget_reads_of(second);
}

void Buffers::forget_reads_of(const Buffer& buffer) {
  for (const Buffer* image : buffer.images) read_.erase(image);
  read_.erase(&buffer);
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
  has_launched_ = true;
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
    if (buffer.owner != nullptr) {
      remember({buffer.owner->name});
      buffer.before_launch = image_in(buffer.owner->before_launch, name, buffer.layout(), buffer.allocation->placement);
      continue;
    }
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

void Buffers::require_undamaged(Buffer& buffer) {
  const Allocation& allocation = *buffer.allocation;
  if (allocation.state() != Allocation::State::uploaded || !allocation.initial()) return;
  if (const std::optional<std::string> change = first_change(*allocation.initial(), *current(buffer))) {
    buffer.spec->location.raise(
        Status::failed, "{} is {}, but it has changed: {}", buffer.name,
        buffer.spec->placement.access == Access::read ? "read-only (\"access\": \"read\")" : "passed only as const",
        *change);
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
  if (buffer.owner != nullptr) {
    ContentsPtr& image = read_[&buffer];
    if (image) return image;
    const ContentsPtr bytes = current(*buffer.owner);
    image = image_in(bytes, buffer.name, buffer.layout(), allocation.placement);
    if (const auto pixel =
            poison_of_pixel(buffer.owner->allocation->poison(), buffer.layout().type(), allocation.placement);
        pixel && bytes->poison)
      image->poison = ledger_.poison_of(buffer.name, *pixel, buffer.layout().count());
    return image;
  }
  if (allocation.state() == Allocation::State::on_host && allocation.initial()) return allocation.initial();
  upload(buffer);
  ContentsPtr& contents = read_[&buffer];
  if (!contents) contents = contents_in(allocation.memory(), buffer, buffer.name);
  contents->is_result = allocation.state() == Allocation::State::written;
  return contents;
}

}  // namespace clrun
