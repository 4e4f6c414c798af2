#pragma once

#include <array>

#include "worker/device/kernel.hpp"

namespace clrun {

/// The work-groups of a launch, numbered with the first dimension fastest.
class Groups {
 public:
  /// `local` need not divide the range.
  Groups(const NdRange& range, const Shape& local);

  /// A local size of `items`, which is a power of two, that wastes few of them on `global`.
  static Shape local_size_for(const Shape& global, size_t items);

  [[nodiscard]] uint64_t count() const { return counts[0] * counts[1] * counts[2]; }
  [[nodiscard]] uint64_t items_in_each() const { return local[0] * local[1] * local[2]; }
  [[nodiscard]] bool are_even() const;
  /// The global id of an item, by its linear local id.
  [[nodiscard]] Shape id_of(uint64_t group, uint64_t item) const;

  /// About `wanted` groups in order, the same each time: the first and the last, those at the corners and in the middle
  /// of each border, and then seeded ones. Each comes with its neighbours, with which it is most likely to race.
  [[nodiscard]] std::vector<uint64_t> sample(uint64_t wanted) const;

  size_t dimensions;
  std::array<uint64_t, 3> global{1, 1, 1}, offset{}, local{1, 1, 1}, counts{1, 1, 1};
};

}  // namespace clrun
