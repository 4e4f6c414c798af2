#include "core/data/poison.hpp"

#include <cmath>

namespace clrun {

Array poison_element(const Type& type, Marker marker) {
  // The payload reaches into the bits that half and float keep.
  const Cell float_poison = marker == Marker::number ? cell_of(-0.0123456789) : 0x7FFE'95AD'DEAD'BEEF;
  constexpr auto integer_poison = static_cast<Cell>(0xA5C3'96E1'B4D2'87A7U);
  Array element(Layout(type, {1}));
  for (size_t leaf = 0; leaf < type.leaves().size(); ++leaf) {
    const Cell integer =
        marker == Marker::second ? ~integer_poison : integer_poison + (marker == Marker::number ? 0x22 : 0);
    element.write(leaf, is_float(type.leaves()[leaf].scalar) ? float_poison : integer);
  }
  return element;
}

Poison::Poison(const Array& element, size_t count, Marker marker, std::shared_ptr<const Poison> first_run)
    : count_(count), marker_(marker), first_run_(std::move(first_run)) {
  for (size_t leaf = 0; leaf < element.layout.values(); ++leaf) cells_.push_back(element.read(leaf));
}

bool Poison::confirm(size_t index, size_t leaf) {
  if (marker_ == Marker::number || std::isnan(cells_[leaf].as_real())) return true;
  const size_t place = leaf * count_ + index;
  // A lane that an image does not store reads the same in both runs, and is nobody's to write.
  if (first_run_)
    return first_run_->has_suspects() && first_run_->suspects_->test(place) && first_run_->cell(leaf) != cell(leaf);
  std::call_once(first_suspect_, [&] { suspects_ = std::make_unique<Bitmap>(count_ * cells_.size()); });
  suspects_->set(place);
  return false;
}

}  // namespace clrun
