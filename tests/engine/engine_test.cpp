#include <algorithm>
#include <cmath>
#include <random>
#include <set>

#include "core/data/formats.hpp"
#include "core/protocol/timing.hpp"
#include "engine/baseline.hpp"
#include "engine/fuzz/fuzz_values.hpp"
#include "engine/tune/paired_timings.hpp"
#include "engine/tune/search.hpp"
#include "support.hpp"

namespace clrun::test {
namespace {

/// A tuning space with the time of each valid point, from a table whose last column is the time.
struct RecordedSpace {
  explicit RecordedSpace(const std::string& path) {
    const Array table = read_data({path}, Type(Scalar::f64), std::nullopt);
    const size_t columns = table.layout.shape()[1];
    std::vector<std::set<double>> values(columns);
    for (size_t i = 0; i < table.layout.count(); ++i) values[i % columns].insert(table.read(i).as_real());
    for (size_t axis = 0; axis + 1 < columns; ++axis) space.extents.push_back(values[axis].size());
    for (size_t start = 0; start < table.layout.count(); start += columns) {
      Point point;
      for (size_t axis = 0; axis + 1 < columns; ++axis)
        point.push_back(static_cast<size_t>(
            std::distance(values[axis].begin(), values[axis].find(table.read(start + axis).as_real()))));
      times[point] = table.read(start + columns - 1).as_real();
    }
    space.allows = [this](const Point& start) { return start.size() < space.extents.size() || times.contains(start); };
  }

  double best_found(Search& search, size_t budget) const {
    double best = INFINITY;
    for (; budget > 0; --budget) {
      const Point point = search.propose().value();
      search.tell(point, times.at(point));
      best = std::min(best, times.at(point));
    }
    return best;
  }

  SearchSpace space;
  std::map<Point, double> times;
};

}  // namespace

TEST_CASE("the guided search beats random sampling on a recorded space") {
  const RecordedSpace gemm(CLRUN_TESTS_FOLDER "/engine/gemm_h100.csv");
  constexpr size_t budget = 30;
  constexpr uint32_t seeds = 100;
  const double optimum = gemm.best_found(*exhaustive_search(*valid_points(gemm.space)), gemm.times.size());
  double guided = 0;
  double random = 0;
  for (uint32_t seed = 0; seed < seeds; ++seed) {
    std::vector<Point> shuffled = *valid_points(gemm.space);
    std::ranges::shuffle(shuffled, std::mt19937(seed));
    random += (gemm.best_found(*exhaustive_search(shuffled), budget) / optimum - 1) / seeds;
    guided += (gemm.best_found(*guided_search(gemm.space, seed), budget) / optimum - 1) / seeds;
  }
  CHECK(guided < random / 2);
}

TEST_CASE("a search proposes each valid point once, and then ends") {
  const std::unique_ptr<Search> search =
      guided_search({{5, 6}, [](const Point& point) { return point.size() < 2 || point[0] <= point[1]; }}, 0);
  std::multiset<Point> proposed;
  while (const std::optional<Point> point = search->propose())
    search->tell(*proposed.insert(*point), static_cast<double>((*point)[1]));
  CHECK(proposed.size() == 20);
  CHECK(std::ranges::adjacent_find(proposed) == proposed.end());
}

TEST_CASE("a slowdown must exceed both the threshold and the noise") {
  const Timing quiet = timing_of({1.00, 1.01, 1.02, 1.03, 1.04});
  CHECK((quiet.median == 1.02 && quiet.lower_quartile == 1.01 && quiet.minimum == 1));
  CHECK(is_slower(timing_of({1.2, 1.21, 1.22}), quiet, 0.1));
  CHECK_FALSE(is_slower(timing_of({1.2, 1.21, 1.22}), quiet, 0.25));
  CHECK_FALSE(is_slower(timing_of({1.0, 1.5, 1.6}), quiet, 0.1));
  CHECK_FALSE(is_slower(timing_of({1.2, 1.21, 1.22}), timing_of({0.9, 0.9, 1, 1.3, 1.5}), 0.1));
  CHECK(is_slower(timing_of({1.97, 2.04, 2.06}), timing_of({1.01, 1.9, 1.95, 2.0, 2.1}), 0.1));
}

TEST_CASE("fuzzing favours awkward sizes within the range") {
  const FuzzRange range{"n", {Scalar::i64, 1}, {Scalar::i64, 5000}};
  std::mt19937_64 bits(1);  // NOLINT(cert-*): a test must repeat
  std::set<Cell> drawn;
  for (uint64_t draw = 0; draw < 300; ++draw) drawn.insert(awkward_value(range, draw, bits()).cell);
  CHECK((*drawn.begin() == 1 && *drawn.rbegin() == 5000));
  CHECK(std::ranges::count_if(std::array{63, 65, 255, 257, 1023, 1025, 4095, 4097},
                              [&](Cell size) { return drawn.contains(size); }) >= 6);
}

TEST_CASE("a gain is claimed only if it holds, however noisy the timings") {
  std::mt19937 random(7);  // NOLINT(cert-*)
  const auto wins_of_1000 = [&](double gain) {
    int wins = 0;
    for (int paired = 0; paired < 1000; ++paired) {
      // Each timing is steady in itself, and up to 40% off.
      const auto measure = [&](PairedTimings::Side side) {
        return timing_of({std::uniform_real_distribution(1.0, 1.4)(random) * (side == PairedTimings::own ? gain : 1)});
      };
      wins += PairedTimings::hold(measure).challenger_wins ? 1 : 0;
    }
    return wins;
  };
  CHECK(wins_of_1000(1) <= 4);
  CHECK(wins_of_1000(1.5) == 1000);
  CHECK(PairedTimings::hold([](PairedTimings::Side) { return std::nullopt; }).failed == PairedTimings::challenger);
}

}  // namespace clrun::test
