#include "expr/contents.hpp"

#include <algorithm>
#include <cmath>

#include "base/parallel.hpp"
#include "data/cells.hpp"

namespace clrun {
namespace {

class KeptContents : public Contents {
 public:
  KeptContents(std::string buffer_name, Array array)
      : Contents(std::move(buffer_name), array.layout), array_(std::move(array)) {
    array_.pages.protect();
  }

 private:
  View fetch(size_t /*first*/, size_t /*count*/) override { return {array_.data(), 0, layout.count()}; }

  Array array_;
};

bool holds_whole_numbers(const Layout& layout, const std::byte* data, const Leaf& leaf) {
  std::array<Cell, 512> cells{};
  const size_t stride = layout.type().size();
  for (size_t first = 0; first < layout.count(); first += cells.size()) {
    const size_t count = std::min(cells.size(), layout.count() - first);
    load_cells(leaf.scalar, data + first * stride + leaf.offset, static_cast<ptrdiff_t>(stride), count, cells.data());
    if (std::any_of(cells.data(), cells.data() + count,
                    [](Cell cell) { return real_of(cell) != std::trunc(real_of(cell)); }))
      return false;
  }
  return true;
}

}  // namespace

const std::byte* Contents::focus(size_t first, size_t count) {
  if (view_.data == nullptr || first < view_.first || first + count > view_.first + view_.count)
    view_ = fetch(first, count);
  return view_.data + (first - view_.first) * layout.type().size();
}

void Contents::copy_to(std::byte* to, size_t first, size_t count) {
  parallel_copy(to, focus(first, count), count * layout.type().size());
}

bool Contents::is_whole(size_t leaf) {
  const std::vector<Leaf>& leaves = layout.type().leaves();
  whole_.resize(leaves.size());
  if (!whole_[leaf]) whole_[leaf] = !is_float(leaves[leaf].scalar) || holds_whole_numbers(layout, all(), leaves[leaf]);
  return *whole_[leaf];
}

ContentsPtr kept_contents(std::string name, Array array) {
  return std::make_shared<KeptContents>(std::move(name), std::move(array));
}

}  // namespace clrun
