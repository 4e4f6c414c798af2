#include "engine/tune/search.hpp"

#include <algorithm>
#include <set>

#include "core/base/interrupt.hpp"

namespace clrun {
namespace {

class ExhaustiveSearch : public Search {
 public:
  explicit ExhaustiveSearch(std::vector<Point> points) : points_(std::move(points)) {}

  std::optional<Point> propose() override {
    while (next_ < points_.size() && told_.contains(points_[next_])) ++next_;
    return next_ < points_.size() ? std::optional(points_[next_++]) : std::nullopt;
  }

  void tell(const Point& point, double /*seconds*/) override { told_.insert(point); }

 private:
  std::vector<Point> points_;
  std::set<Point> told_;
  size_t next_ = 0;
};

}  // namespace

double SearchSpace::volume() const {
  double points = 1;
  for (const size_t extent : extents) points *= static_cast<double>(extent);
  return points;
}

std::unique_ptr<Search> exhaustive_search(std::vector<Point> points) {
  return std::make_unique<ExhaustiveSearch>(std::move(points));
}

bool SearchSpace::is_valid(const Point& point) const {
  Point start;
  return std::ranges::all_of(point, [&](size_t choice) {
    start.push_back(choice);
    return allows(start);
  });
}

bool walk(const SearchSpace& space, const std::function<size_t(size_t extent)>& first_choice,
          const std::function<bool(const Point&)>& visit) {
  size_t steps_left = 2'000'000;
  Point start;
  const std::function<bool()> go_on = [&] {
    if (start.size() == space.extents.size()) return visit(start);
    throw_if_interrupted();
    const size_t extent = space.extents[start.size()];
    const size_t first = first_choice(extent);
    for (size_t i = 0; i < extent; ++i) {
      start.push_back((first + i) % extent);
      if (steps_left-- == 0 || (space.allows(start) && !go_on())) return false;
      start.pop_back();
    }
    return true;
  };
  return go_on();
}

std::optional<std::vector<Point>> valid_points(const SearchSpace& space) {
  constexpr size_t most = 20'000;
  std::vector<Point> points;
  const auto add = [&](const Point& point) {
    points.push_back(point);
    return points.size() <= most;
  };
  if (!walk(
          space, [](size_t /*extent*/) { return size_t{0}; }, add))
    return std::nullopt;
  return points;
}

}  // namespace clrun
