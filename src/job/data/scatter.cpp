#include "job/data/scatter.hpp"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <numeric>
#include <set>

namespace clrun {
namespace {

constexpr size_t most_windows = 8;
constexpr size_t window_length = 256;
constexpr size_t most_leaves = 16;
/// So few distinct values, each met several times, round the same way again and again.
constexpr size_t few_values = 16;
/// Independent values stray this many standard deviations in one test of 150,000.
constexpr double most_deviations = 4.5;

using Values = std::vector<double>;

/// Windows of consecutive elements from all over a buffer, and the same one step along each axis.
class Sample {
 public:
  explicit Sample(Contents& contents) : contents_(contents), count_(contents.layout.count()) {
    if (count_ <= most_windows * window_length) whole_ = read(0, count_);
    const size_t windows = std::clamp<size_t>(count_ / window_length, 1, most_windows);
    for (size_t window = 0; window < windows; ++window) firsts_.push_back(window * (count_ / windows));
  }

  /// For each window, the elements that lie `shift` after its own, as far as there are any.
  [[nodiscard]] std::vector<Array> windows(size_t shift) const {
    std::vector<Array> all;
    for (const size_t first : firsts_) {
      const size_t start = std::min(first + shift, count_);
      all.push_back(read(start, std::min(window_length, count_ - start)));
    }
    return all;
  }

 private:
  [[nodiscard]] Array read(size_t first, size_t count) const {
    const Type& type = contents_.layout.type();
    Array part(Layout(type, {count}));
    if (count > 0 && whole_) std::memcpy(part.data(), whole_->data() + first * type.size(), count * type.size());
    if (count > 0 && !whole_) contents_.copy_to(part.data(), first, count);
    return part;
  }

  Contents& contents_;
  size_t count_;
  std::optional<Array> whole_;
  std::vector<size_t> firsts_;
};

std::vector<Values> values_in(const std::vector<Array>& windows, size_t leaf) {
  std::vector<Values> all;
  for (const Array& window : windows) {
    Values& values = all.emplace_back();
    for (size_t value = leaf; value < window.layout.values(); value += window.layout.type().leaves().size())
      values.push_back(window.read(value).as_real());
  }
  return all;
}

bool has_few_values(const std::vector<Values>& windows) {
  std::set<Cell> distinct;
  size_t count = 0;
  for (const Values& values : windows) {
    for (const double value : values) {
      if (distinct.insert(cell_of(value)).second && distinct.size() > few_values) return false;
    }
    count += values.size();
  }
  return 2 * distinct.size() <= count;
}

bool counts_evenly(const Values& values) {
  for (size_t i = 2; i < values.size(); ++i) {
    const double bend = values[i] - 2 * values[i - 1] + values[i - 2];
    if (!(std::fabs(bend) <= 0x1p-21 * std::max(std::fabs(values[i]), std::fabs(values[i - 2])))) return false;
  }
  return values.size() > 2;
}

/// `neighbours` are the same windows, one step along each axis.
Scatter scatter_of_leaf(const std::vector<Values>& windows, const std::vector<std::vector<Values>>& neighbours) {
  if (has_few_values(windows) || std::ranges::all_of(windows, counts_evenly)) return Scatter::regular;
  Values all;
  for (const Values& values : windows) all.insert(all.end(), values.begin(), values.end());
  const auto count = static_cast<double>(all.size());
  const double mean = std::accumulate(all.begin(), all.end(), 0.0) / count;
  double variance = 0;
  double signs = 0;
  for (const double value : all) {
    variance += (value - mean) * (value - mean) / count;
    signs += value > 0 ? 1 : value < 0 ? -1 : 0;
  }
  const auto is_by_chance = [](double total, double terms, double variance_of_term) {
    return std::fabs(total) <= most_deviations * std::sqrt(terms * variance_of_term);
  };
  for (const Values& values : windows) {
    const auto length = static_cast<double>(values.size());
    if (!is_by_chance(std::accumulate(values.begin(), values.end(), -length * mean), length, variance))
      return Scatter::irregular;
  }
  for (const std::vector<Values>& shifted : neighbours) {
    double products = 0;
    double pairs = 0;
    for (size_t window = 0; window < windows.size(); ++window) {
      for (size_t i = 0; i < shifted[window].size(); ++i)
        products += (windows[window][i] - mean) * (shifted[window][i] - mean);
      pairs += static_cast<double>(shifted[window].size());
    }
    if (!is_by_chance(products, pairs, variance * variance)) return Scatter::irregular;
  }
  return is_by_chance(signs, count, 1) && is_by_chance(count * mean, count, variance) ? Scatter::symmetric
                                                                                      : Scatter::independent;
}

}  // namespace

Scatter scatter_of(Contents& contents) {
  const Layout& layout = contents.layout;
  if (layout.count() == 0) return Scatter::regular;
  const Sample sample(contents);
  const std::vector<Array> windows = sample.windows(0);
  std::vector<std::vector<Array>> neighbours;
  size_t step = 1;
  for (auto extent = layout.shape().rbegin(); extent != layout.shape().rend(); step *= *extent++) {
    if (*extent > 1) neighbours.push_back(sample.windows(step));
  }
  std::set<Scatter> kinds;
  for (size_t leaf = 0; leaf < std::min(layout.type().leaves().size(), most_leaves); ++leaf) {
    std::vector<std::vector<Values>> shifted;
    for (const std::vector<Array>& each : neighbours) shifted.push_back(values_in(each, leaf));
    kinds.insert(scatter_of_leaf(values_in(windows, leaf), shifted));
  }
  return kinds.size() > 1 ? std::max(*kinds.begin(), Scatter::irregular) : *kinds.begin();
}

}  // namespace clrun
