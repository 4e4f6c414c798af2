#include <algorithm>
#include <cmath>
#include <set>

#include "core/base/hash.hpp"
#include "engine/tune/search.hpp"

namespace clrun {
namespace {

constexpr size_t random_at_first = 8;
constexpr size_t one_random_in = 8;
constexpr size_t candidates_weighed = 24;
constexpr size_t parents = 3;
constexpr size_t most_draws = 200;

class GuidedSearch : public Search {
 public:
  GuidedSearch(SearchSpace space, uint64_t seed) : space_(std::move(space)), seed_(seed) {}

  std::optional<Point> propose() override {
    const bool guided =
        measured_.size() >= random_at_first && std::isfinite(measured_[0].first) && seen_.size() % one_random_in != 0;
    std::optional<Point> chosen = guided ? most_promising() : std::nullopt;
    for (size_t draws = 0; !chosen && draws < most_draws; ++draws) {
      Point point;
      for (const size_t extent : space_.extents) point.push_back(below(extent));
      if (is_open(point)) chosen = point;
    }
    // Few points are valid, or few are left.
    const auto take_if_new = [&](const Point& point) {
      if (!seen_.contains(point)) chosen = point;
      return !chosen;
    };
    if (!chosen)
      walk(
          space_, [this](size_t extent) { return below(extent); }, take_if_new);
    if (chosen) seen_.insert(*chosen);
    return chosen;
  }

  void tell(const Point& point, double seconds) override {
    seen_.insert(point);
    const std::pair entry(seconds, point);
    measured_.insert(std::ranges::upper_bound(measured_, entry), entry);
  }

 private:
  size_t below(size_t limit) { return mix(seed_, draws_++) % limit; }
  [[nodiscard]] bool is_open(const Point& point) const { return !seen_.contains(point) && space_.is_valid(point); }

  /// One of the best points with a few values changed. Constraints often tie params, so that one change is not enough.
  Point offspring() {
    Point point = measured_[std::min(below(parents), below(parents))].second;
    for (size_t changes = 1 + std::min(below(3), below(3)); changes > 0; --changes) {
      const size_t axis = below(point.size());
      point[axis] = below(space_.extents[axis]);
    }
    return point;
  }

  /// How much more often the point's values occur among the fastest quarter than among the rest.
  [[nodiscard]] double promise_of(const Point& point) const {
    const size_t fast = (measured_.size() + 3) / 4;
    double promise = 0;
    for (size_t axis = 0; axis < point.size(); ++axis) {
      std::array<double, 2> counts{1, 3};
      for (size_t rank = 0; rank < measured_.size(); ++rank)
        counts[rank < fast ? 0 : 1] += measured_[rank].second[axis] == point[axis] ? 1 : 0;
      promise += std::log(counts[0] / counts[1]);
    }
    return promise;
  }

  std::optional<Point> most_promising() {
    std::vector<Point> candidates;
    for (size_t tries = 0; candidates.size() < candidates_weighed && tries < 20 * candidates_weighed; ++tries) {
      if (Point point = offspring(); is_open(point)) candidates.push_back(std::move(point));
    }
    return candidates.empty()
               ? std::nullopt
               : std::optional(std::ranges::max(candidates, {}, [&](const Point& point) { return promise_of(point); }));
  }

  SearchSpace space_;
  uint64_t seed_;
  uint64_t draws_ = 0;
  std::set<Point> seen_;
  std::vector<std::pair<double, Point>> measured_;  ///< Fastest first.
};

}  // namespace

std::unique_ptr<Search> guided_search(SearchSpace space, uint64_t seed) {
  return std::make_unique<GuidedSearch>(std::move(space), seed);
}

}  // namespace clrun
