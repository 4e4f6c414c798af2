#pragma once

#include <functional>
#include <memory>
#include <optional>

#include "data/array.hpp"

namespace clrun {

/// One choice for each axis of a space.
using Point = Shape;

struct SearchSpace {
  Shape extents;
  std::function<bool(const Point&)> is_valid;

  /// Points, valid or not.
  [[nodiscard]] double volume() const;
};

/// Chooses which points to measure. Several may be under way at once.
class Search {
 public:
  Search() = default;
  Search(const Search&) = delete;
  Search& operator=(const Search&) = delete;
  virtual ~Search() = default;

  /// A valid point that has been neither proposed nor told, if any can be found.
  virtual std::optional<Point> propose() = 0;
  /// `seconds` is infinite for a point that cannot win.
  virtual void tell(const Point& point, double seconds) = 0;
};

/// Proposes every point of a list, in order.
std::unique_ptr<Search> exhaustive_search(std::vector<Point> points);

/// Starts at random, then proposes changes to the best points, favouring the values that fast points have had.
std::unique_ptr<Search> guided_search(SearchSpace space, uint64_t seed);

std::vector<Point> valid_points(const SearchSpace& space);

}  // namespace clrun
