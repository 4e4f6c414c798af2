#include "expr/ir/contents.hpp"

#include <algorithm>
#include <cmath>
#include <tuple>

#include "core/base/parallel.hpp"
#include "core/data/cells.hpp"

namespace clrun {
namespace {

class KeptContents : public Contents {
 public:
  KeptContents(std::string buffer_name, Layout buffer_layout, std::shared_ptr<const std::byte> data)
      : Contents(std::move(buffer_name), std::move(buffer_layout)), data_(std::move(data)) {}

 private:
  View fetch(size_t /*first*/, size_t /*count*/) override { return {data_.get(), 0, layout.count()}; }

  std::shared_ptr<const std::byte> data_;
};

double resolution_in(const Layout& layout, const std::byte* data, const Leaf& leaf) {
  std::array<Cell, 512> cells{};
  const size_t stride = layout.type().size();
  double resolution = 1;
  for (size_t first = 0; first < layout.count() && resolution >= finest_resolution; first += cells.size()) {
    const size_t count = std::min(cells.size(), layout.count() - first);
    load_cells(leaf.scalar, data + first * stride + leaf.offset, static_cast<ptrdiff_t>(stride), count, cells.data());
    for (size_t i = 0; i < count; ++i) resolution = std::min(resolution, resolution_of(real_of(cells[i])));
  }
  return resolution < finest_resolution ? 0 : resolution;
}

}  // namespace

const std::byte* Contents::focus(size_t first, size_t count) {
  if (view_.data == nullptr || first < view_.first || first + count > view_.first + view_.count)
    view_ = fetch(first, count);
  return view_.data + (first - view_.first) * layout.type().size();
}

void Contents::describe_like(const Contents& other) {
  const auto facts = [](auto& each) {
    return std::tie(each.is_result, each.is_reference, each.estimate, each.scatter, each.step, each.signed_steps,
                    each.stored_as, each.stored_lanes, each.poison);
  };
  facts(*this) = facts(other);
}

void Contents::copy_to(std::byte* to, size_t first, size_t count) {
  parallel_copy(to, focus(first, count), count * layout.type().size());
}

double Contents::resolution(size_t leaf) {
  const std::vector<Leaf>& leaves = layout.type().leaves();
  if (!is_float(leaves[leaf].scalar)) return 1;

  resolutions_.resize(leaves.size());
  if (!resolutions_[leaf]) resolutions_[leaf] = resolution_in(layout, all(), leaves[leaf]);
  return *resolutions_[leaf];
}

ContentsPtr kept_contents(std::string name, Array array) {
  array.pages.protect();
  return contents_at(std::move(name), std::move(array.layout), array.pages.shared());
}

ContentsPtr contents_at(std::string name, Layout layout, std::shared_ptr<const std::byte> data) {
  return std::make_shared<KeptContents>(std::move(name), std::move(layout), std::move(data));
}

void describe_image(Contents& contents, const PixelFormat& format) {
  contents.step = format.step();
  if (contents.layout.type().length() > format.order->lanes.size()) {
    for (const char lane : {'0', '1', '2', '3'})
      contents.stored_lanes.push_back(format.order->lanes.find(lane) != std::string_view::npos);
  }
  contents.signed_steps = !is_unsigned(format.format->stored);
  if (contents.step == 0 && info(format.format->stored).size < 4) contents.stored_as = format.format->stored;
}

}  // namespace clrun
