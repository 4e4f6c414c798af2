#pragma once

#include <vector>

#include "core/data/scalar.hpp"

namespace clrun {

/// One value of a claim, with its two sides. Values are numbered position * lanes + lane.
struct ValuePair {
  size_t value = 0;
  Cell got = 0;
  Cell want = 0;
};

/// The positions of some values, each once, and for each value the row of its own among them.
struct Rows {
  std::vector<size_t> positions;
  std::vector<size_t> of_value;

  /// Values are added in rising order.
  void add(size_t position) {
    if (positions.empty() || positions.back() != position) positions.push_back(position);
    of_value.push_back(positions.size() - 1);
  }
};

}  // namespace clrun
