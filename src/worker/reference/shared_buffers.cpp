#include "worker/reference/shared_buffers.hpp"

#include <algorithm>

#include "check/compare/inspect.hpp"
#include "core/base/parallel.hpp"
#include "core/data/blocks.hpp"
#include "core/platform/pages.hpp"

namespace clrun {
namespace {

constexpr size_t zone_size = size_t{64} << 10;
constexpr std::byte zone_byte{0xD7};

size_t whole_guards(size_t bytes) { return (bytes + zone_size - 1) / zone_size * zone_size; }

}  // namespace

SharedBuffers::SharedBuffers(Buffers& buffers, size_t head) : file_(memory_file()) {
  size_t size = whole_guards(head + 1);
  for (const Buffer& buffer : buffers.all()) {
    offsets_[buffer.name] = size += zone_size;
    size += whole_guards(buffer.layout().bytes() + buffer.layout().type().size()) + zone_size;
  }
  pages_ = map_shared(file_, size);
}

void SharedBuffers::reserve(const Buffer& buffer) const {
  constexpr size_t piece = size_t{32} << 20;
  const size_t start = offset_of(buffer.name);
  // The pieces are counted from the shared memory's start, so that none ends within a huge page.
  parallel_pieces(start + buffer.layout().bytes(), piece, [&](size_t first, size_t count) {
    if (first + count > start)
      ask_for_huge_pages(data() + std::max(first, start), first + count - std::max(first, start));
  });
}

void SharedBuffers::fill(const ReferenceInput& input, const Buffer& buffer) {
  if (contains(filled_, buffer.name)) return;
  filled_.push_back(buffer.name);
  reserve(buffer);
  const Layout& layout = buffer.layout();
  std::byte* const start = data() + offset_of(buffer.name);
  std::fill_n(start - zone_size, zone_size, zone_byte);
  std::fill_n(start + layout.bytes(), zone_size, zone_byte);
  if (const ContentsPtr contents = start_of(buffer)) {
    contents->copy_to(start, 0, layout.count());
    if (input.perturbation != nullptr) input.perturbation->apply(buffer.name, layout, start);
    return;
  }
  const Array poison = poison_element(layout.type(), input.marker);
  for_each_block(layout, [&](const ValueBlock& block) {
    ValueBlock::Cells cells{};
    cells.fill(poison.read(block.leaf).cell);
    block.store(cells, start);
  });
}

void SharedBuffers::require_guards_whole(const Buffer& buffer) const {
  const std::byte* const start = data() + offset_of(buffer.name);
  const auto is_whole = [](const std::byte* zone) {
    return std::count(zone, zone + zone_size, zone_byte) == zone_size;
  };
  if (!is_whole(start - zone_size)) raise(Status::error, "it wrote before the start of {}", buffer.name);
  if (!is_whole(start + buffer.layout().bytes()))
    raise(Status::error, "it wrote past the end of {}, which is {}", buffer.name, buffer.layout().text());
}

ReferenceOutputs SharedBuffers::changed(const ReferenceInput& input, const std::function<bool(Buffer&)>& counts) const {
  ReferenceOutputs answers;
  for (const std::string& name : filled_) {
    Buffer& buffer = input.buffers[name];
    require_guards_whole(buffer);
    if (counts && !counts(buffer)) continue;
    const ContentsPtr start = start_of(buffer);
    ReferenceOutput left =
        answer(name, start ? std::nullopt : std::optional(poison_element(buffer.layout().type(), input.marker)));
    if (!start || input.perturbation != nullptr || first_change(*start, *contents_at(name, buffer.layout(), left.data)))
      answers.push_back(std::move(left));
  }
  return answers;
}

ReferenceOutput SharedBuffers::answer(const std::string& name, std::optional<Array> poison) const {
  return {name, {pages_, data() + offset_of(name)}, std::move(poison)};
}

}  // namespace clrun
