#include "engine/tune/search.hpp"

#include <set>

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

std::vector<Point> valid_points(const SearchSpace& space) {
  std::vector<Point> points;
  for (size_t number = 0; number < static_cast<size_t>(space.volume()); ++number) {
    if (Point point = coordinates_of(number, space.extents); space.is_valid(point)) points.push_back(std::move(point));
  }
  return points;
}

}  // namespace clrun
