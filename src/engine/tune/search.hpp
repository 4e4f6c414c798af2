#pragma once

#include <functional>
#include <memory>
#include <optional>

#include "core/data/array.hpp"

namespace clrun {

/// One choice for each axis of a space.
using Point = Shape;

struct SearchSpace {
  Shape extents;
  /// Takes the choices for the first axes, the last of them new. False if that one makes every such point invalid.
  std::function<bool(const Point& start)> allows;

  [[nodiscard]] bool is_valid(const Point& point) const;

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

/// Visits valid points until `visit` returns false, and leaves out at once all that start in a way which is not
/// allowed. `first_choice` says with which value of an axis to begin. False unless it has seen all; it gives up on a
/// vast space.
bool walk(const SearchSpace& space, const std::function<size_t(size_t extent)>& first_choice,
          const std::function<bool(const Point&)>& visit);

/// Nothing if there are too many to list.
std::optional<std::vector<Point>> valid_points(const SearchSpace& space);

}  // namespace clrun
