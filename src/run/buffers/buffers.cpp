#include "run/buffers/buffers.hpp"

#include <algorithm>

namespace clrun {
namespace {

class DeviceContents : public Contents {
 public:
  DeviceContents(const std::string& buffer_name, const Layout& buffer_layout, Memory& memory)
      : Contents(buffer_name, buffer_layout), memory_(memory) {}

 private:
  View fetch(size_t first, size_t count) override {
    window_ = {};
    window_ = memory_.read(first, count);
    return {window_.data.get(), window_.first, window_.count};
  }

  Memory& memory_;
  Memory::Window window_;
};

void describe_image(Contents& contents, const PixelFormat& format) {
  contents.step = format.step();
  contents.signed_steps = !is_unsigned(format.format->stored);
  if (contents.step == 0 && info(format.format->stored).size < 4) contents.stored_as = format.format->stored;
}

/// Contents as a kernel reads them from an image.
ContentsPtr quantised(Contents& contents, const PixelFormat& format) {
  const Pages pixels(contents.layout.count() * format.size());
  format.encode(contents.layout, contents.all(), pixels.data());
  ContentsPtr read = kept_contents(contents.name, format.decode(contents.layout, pixels.data()));
  read->scatter = std::min(contents.scatter, Scatter::irregular);
  describe_image(*read, format);
  return read;
}

}  // namespace

bool PoisonLedger::has_suspects() const {
  return std::ranges::any_of(states, [](const auto& state) { return state.second->has_suspects(); });
}

Buffers::~Buffers() {
  // Windows go before the memory that they look into.
  for (Buffer& buffer : buffers_) buffer.before_launch = buffer.storage->current = nullptr;
}

void Buffers::create(const BufferSpec& spec, const Scope& scope, bool swapped) {
  timeline_.begin(Work::data, spec.name);
  const Initial initial = initialise(spec, scope, {request_.seed, 0, request_.settings.edges});
  const auto storage =
      std::make_shared<Storage>(Storage{initial.layout, spec.placement, {}, {}, {}, false, false, {}, {}});
  if (swapped) storage->placement.access = Access::read_write;
  Buffer& buffer = buffers_.emplace_back(Buffer{spec.name, &spec, storage, storage, {}, {}, {}, {}, 0, {}});
  put(buffer, initial.contents);
  buffer.first_put = buffer.before_launch = buffer.host_put;
}

void Buffers::put(Buffer& buffer, const ContentsPtr& contents) {
  Storage& storage = *buffer.storage;
  buffer.host_put = storage.initial =
      contents && storage.placement.image ? quantised(*contents, *storage.placement.image) : contents;
  storage.uploaded = storage.written = false;
  storage.current = nullptr;
  storage.pristine = nullptr;
  if (storage.memory) storage.memory->forget_reads();
  ++changes_;
}

void Buffers::set(const step::Set& step, const Scope& scope) {
  timeline_.begin(Work::data, step.buffer);
  Buffer& buffer = (*this)[step.buffer];
  put(buffer, make_contents(buffer.name, buffer.storage->layout, step.initialiser, scope,
                            {request_.seed, ++buffer.sets, request_.settings.edges}));
}

void Buffers::swap(const step::Swap& step) {
  Buffer& first = (*this)[step.first];
  Buffer& second = (*this)[step.second];
  const auto kind = [](const Storage& storage) {
    const std::optional<PixelFormat>& image = storage.placement.image;
    return storage.layout.text() +
           (image ? fmt::format(" as a {} {} image", image->order->name, image->format->name) : "");
  };
  if (kind(*first.storage) != kind(*second.storage)) {
    refuse("only buffers of one type and shape can be swapped, but {} is {} and {} is {}", first.name,
           kind(*first.storage), second.name, kind(*second.storage));
  }
  std::swap(first.storage, second.storage);
  // What was read carries the other name.
  first.storage->current = second.storage->current = nullptr;
}

void Buffers::rewind() {
  forget_reads();
  for (Buffer& buffer : buffers_) {
    buffer.storage = buffer.own_storage;
    buffer.sets = 0;
    Storage& storage = *buffer.storage;
    if (storage.initial != buffer.first_put) {
      put(buffer, buffer.first_put);
    } else if (storage.written && storage.initial && storage.pristine) {
      storage.memory->copy_from(*storage.pristine);
    } else if (storage.written && storage.initial) {
      upload(buffer);
      storage.pristine = allocate_for(buffer, false);
      storage.pristine->copy_from(*storage.memory);
    }
  }
}

std::unique_ptr<Memory> Buffers::allocate_for(const Buffer& buffer, bool guards) {
  return buffer.spec->location.blame(
      [&] { return allocate(device_, buffer.storage->layout, buffer.storage->placement, guards); });
}

void Buffers::upload(Buffer& buffer) {
  timeline_.begin(Work::data, buffer.name);
  Storage& storage = *buffer.storage;
  // Guard zones would hide overruns from Oclgrind.
  if (!storage.memory) storage.memory = allocate_for(buffer, request_.settings.guards && !request_.settings.sanitize);
  storage.poison.reset();
  if (storage.initial) {
    storage.memory->write(
        [&](std::byte* to, size_t first, size_t count) { storage.initial->copy_to(to, first, count); });
  } else {
    storage.poison = storage.memory->poison(ledger_.marker);
  }
  storage.uploaded = true;
}

Memory& Buffers::take(Buffer& buffer, bool writes) {
  Storage& storage = *buffer.storage;
  if (!storage.uploaded) upload(buffer);
  storage.written |= writes;
  noisy_ |= storage.initial && storage.initial->scatter != Scatter::regular;
  return *storage.memory;
}

void Buffers::forget_reads() {
  ++changes_;
  for (const Buffer& buffer : buffers_) {
    buffer.storage->current = nullptr;
    if (buffer.storage->memory) buffer.storage->memory->forget_reads();
  }
}

void Buffers::remember(const Strings& names) {
  for (const std::string& name : names) {
    Buffer& buffer = (*this)[name];
    buffer.before_launch = buffer.storage->initial;
    if (!buffer.storage->written) continue;
    if (!buffer.snapshot) buffer.snapshot = allocate_for(buffer, false);
    buffer.snapshot->forget_reads();
    buffer.snapshot->copy_from(*buffer.storage->memory);
    buffer.before_launch = contents_in(*buffer.snapshot, buffer, "before." + name);
  }
}

ContentsPtr Buffers::contents_in(Memory& memory, const Buffer& buffer, const std::string& state) {
  const Storage& storage = *buffer.storage;
  ContentsPtr contents = std::make_shared<DeviceContents>(buffer.name, storage.layout, memory);
  contents->scatter = noisy_ ? Scatter::irregular : Scatter::regular;
  if (storage.placement.image) describe_image(*contents, *storage.placement.image);
  if (!storage.poison) return contents;

  const std::pair key{state, changes_};
  std::erase_if(ledger_.states,
                [](const auto& entry) { return entry.second.use_count() == 1 && !entry.second->has_suspects(); });
  std::shared_ptr<Poison>& poison = ledger_.states[key];
  const PoisonLedger* first = ledger_.first_run.get();
  if (!poison)
    poison =
        std::make_shared<Poison>(*storage.poison, storage.layout.count(), ledger_.marker,
                                 first != nullptr && first->states.contains(key) ? first->states.at(key) : nullptr);
  contents->poison = poison;
  return contents;
}

ContentsPtr Buffers::current(Buffer& buffer) {
  Storage& storage = *buffer.storage;
  if (!storage.uploaded && storage.initial) return storage.initial;
  if (!storage.uploaded) upload(buffer);
  if (!storage.current) storage.current = contents_in(*storage.memory, buffer, buffer.name);
  if (request_.settings.validate && storage.written && !buffer.coverage)
    buffer.coverage = std::make_shared<Bitmap>(storage.layout.values());
  storage.current->is_result = storage.written;
  storage.current->coverage = storage.written ? buffer.coverage : nullptr;
  return storage.current;
}

}  // namespace clrun
