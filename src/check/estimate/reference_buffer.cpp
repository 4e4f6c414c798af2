#include "check/estimate/reference_buffer.hpp"

#include <algorithm>
#include <atomic>

#include "core/data/blocks.hpp"
#include "core/data/poison.hpp"

namespace clrun {
namespace {

bool is_sure_marker(const Number& marker) { return std::isnan(marker.as_real()); }

}  // namespace

bool ReferenceBuffer::needs_second_run(const Layout& layout, const ReferenceOutput& answer) {
  if (!answer.poison) return false;
  std::atomic<bool> is_met = false;
  for_each_block(layout, [&](const ValueBlock& block) {
    const Number marker = answer.poison->read(block.leaf);
    if (is_met || is_sure_marker(marker)) return;
    const ValueBlock::Cells cells = block.load(answer.data.get());
    if (std::ranges::count(std::span(cells).first(block.count), marker.cell) > 0) is_met = true;
  });
  return is_met;
}

ReferenceBuffer::ReferenceBuffer(const BufferStart& buffer, const ReferenceOutput& answer, const ReferenceOutput* again)
    : contents(contents_at("reference." + buffer.name, buffer.layout, (again != nullptr ? *again : answer).data)) {
  const Layout& layout = buffer.layout;
  contents->is_reference = true;
  if (buffer.image) describe_image(*contents, *buffer.image);
  if (!answer.poison) return;

  const auto first = std::make_shared<Poison>(*answer.poison, layout.count(), Marker::first, nullptr);
  const auto last =
      again != nullptr ? std::make_shared<Poison>(*again->poison, layout.count(), Marker::second, first) : first;
  const auto marks = std::make_shared<Bitmap>(layout.values());
  for_each_block(layout, [&](const ValueBlock& block) {
    const size_t start = block.leaf * layout.count() + block.first;
    const ValueBlock::Cells cells = block.load(answer.data.get());
    if (std::ranges::count(std::span(cells).first(block.count), first->cell(block.leaf)) == 0)
      return marks->set(start, block.count);
    const ValueBlock::Cells later = block.load((again != nullptr ? *again : answer).data.get());
    for (size_t i = 0; i < block.count; ++i) {
      const bool is_marker = cells[i] == first->cell(block.leaf) && later[i] == last->cell(block.leaf);
      if (is_marker) first->confirm(block.first + i, block.leaf);
      if (!is_marker || !last->confirm(block.first + i, block.leaf)) marks->set(start + i);
    }
  });
  if (marks->count() == marks->size()) return;
  written = marks;
  contents->poison = last;
}

ContentsPtr ReferenceBuffer::without_gaps(Contents& other) const {
  const Layout& layout = other.layout;
  const Array copy(layout);
  other.copy_to(copy.data(), 0, layout.count());
  const size_t leaves = layout.type().leaves().size();
  for (size_t gap = written->next(0, false); gap < written->size(); gap = written->next(gap + 1, false))
    copy.write(gap % layout.count() * leaves + gap / layout.count(), 0);
  ContentsPtr filled = kept_contents(other.name, copy);
  filled->describe_like(other);
  if (other.is_reference) filled->poison = nullptr;
  return filled;
}

}  // namespace clrun
