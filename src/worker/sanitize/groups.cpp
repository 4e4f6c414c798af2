#include "worker/sanitize/groups.hpp"

#include <algorithm>
#include <bit>
#include <set>

#include "core/base/hash.hpp"

namespace clrun {

Groups::Groups(const NdRange& range, const Shape& local_size) : dimensions(range.global.size()) {
  std::ranges::copy(range.global, global.begin());
  std::ranges::copy(range.offset, offset.begin());
  std::ranges::copy(local_size, local.begin());
  for (size_t axis = 0; axis < dimensions; ++axis) counts[axis] = (global[axis] + local[axis] - 1) / local[axis];
}

Shape Groups::local_size_for(const Shape& global, size_t items) {
  Shape local;
  for (const size_t extent : global) items /= local.emplace_back(std::min(items, std::bit_ceil(extent)));
  local.back() *= items;
  return local;
}

bool Groups::are_even() const { return count() * items_in_each() == global[0] * global[1] * global[2]; }

Shape Groups::id_of(uint64_t group, uint64_t item) const {
  Shape id;
  for (size_t axis = 0; axis < dimensions; group /= counts[axis], item /= local[axis], ++axis)
    id.push_back(offset[axis] + group % counts[axis] * local[axis] + item % local[axis]);
  return id;
}

std::vector<uint64_t> Groups::sample(uint64_t wanted) const {
  wanted = std::min(wanted, count());
  std::vector<uint64_t> borders{0, count() - 1};
  for (const uint64_t places : {uint64_t{2}, uint64_t{3}}) {
    for (uint64_t choice = 0; choice < places * places * places; ++choice) {
      uint64_t group = 0;
      for (uint64_t axis = 3, rest = choice; axis-- > 0; rest /= places)
        group = group * counts[axis] + (counts[axis] - 1) * (rest % places) / (places - 1);
      borders.push_back(group);
    }
  }
  std::set<uint64_t> chosen;
  const auto add = [&](uint64_t group) {
    if (chosen.size() < wanted && group < count()) chosen.insert(group);
  };
  std::ranges::for_each(borders, add);
  for (uint64_t turn = 0; chosen.size() < wanted; ++turn) {
    const uint64_t group = turn < borders.size() ? borders[turn] : mix(count(), turn) % count();
    for (const uint64_t other : {group, group + 1, group - 1, group + counts[0], group + counts[0] * counts[1]})
      add(other);
  }
  return {chosen.begin(), chosen.end()};
}

}  // namespace clrun
