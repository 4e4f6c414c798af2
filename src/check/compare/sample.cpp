#include "check/compare/sample.hpp"

#include <algorithm>

#include "check/tolerance/thresholds.hpp"
#include "core/base/hash.hpp"

namespace clrun {
namespace {

constexpr size_t smallest_sample = 32;
constexpr size_t largest_sample = 256;

/// Picks about `count` positions at which "where" holds.
void choose_positions(const PreparedCheck& subject, size_t count, CheckSample& sample) {
  const Space& space = subject.claim.space;
  if (subject.claim.where->is_integer(1)) {
    sample.positions = spread_over(space.size(), count);
    sample.is_complete = count >= space.size();
    return;
  }
  Interpreter where = subject.evaluator.compile(space, {subject.claim.where}, Faults::ignore);
  constexpr size_t most_tried = size_t{1} << 22;
  for (size_t tried = 2 * count;; tried *= 16) {
    std::vector<size_t> holding;
    const std::vector<size_t> candidates = spread_over(space.size(), tried);
    const std::vector<Cell> holds = where.values_at(candidates);
    for (size_t i = 0; i < candidates.size(); ++i) {
      if (holds[i] != 0) holding.push_back(candidates[i]);
    }
    if (holding.size() < count / 2 && tried < std::min(space.size(), most_tried)) continue;
    for (const size_t pick : spread_over(holding.size(), count)) sample.positions.push_back(holding[pick]);
    sample.is_complete = tried >= space.size() && count >= holding.size();
    return;
  }
}

class SampleTaker {
 public:
  SampleTaker(const PreparedCheck& subject, Ref surely_compared, SecondPass& second_pass)
      : subject_(subject),
        surely_compared_(surely_compared),
        graph_(subject.evaluator.graph),
        second_pass_(second_pass),
        lanes_(subject.reference.lanes) {}

  CheckSample take(size_t positions, double budget) {
    const bool derived = subject_.is_derived();
    choose_positions(subject_, positions, sample_);
    read_wanted_values();
    sample_.ranges = derived ? second_pass_.measure(sample_.values, budget) : stated_rulings();
    for (const DerivedTolerance& tolerance : second_pass_.tolerances) sample_.yardsticks.push_back(tolerance.typical);
    find_undecided();
    // A lone sum is small if its terms happen to cancel, and a residual always is.
    const bool says_little = !subject_.claim.target || sample_.positions.size() < thresholds::few_values;
    if (std::ranges::count(sample_.yardsticks, 0) > 0 ||
        (says_little && std::ranges::count(sample_.undecided, true) > 0)) {
      measure_by_terms(says_little);
      find_undecided();
    }
    summarise();
    return std::move(sample_);
  }

 private:
  /// One output for each lane, at each position of the sample.
  std::vector<Cell> sample(const std::function<Ref(size_t lane)>& output) {
    Refs outputs;
    while (outputs.size() < lanes_.size()) outputs.push_back(output(outputs.size()));
    return subject_.evaluator.values_at(subject_.claim.space, outputs, sample_.positions);
  }

  double typical_in_lane(const std::vector<Cell>& cells, size_t lane, const std::function<double(Cell)>& real) {
    std::vector<double> sizes;
    for (size_t i = lane; i < cells.size(); i += lanes_.size()) sizes.push_back(std::fabs(real(cells[i])));
    return typical_of(sizes);
  }

  void read_wanted_values() {
    const std::vector<Cell> wants = sample([&](size_t lane) { return lanes_[lane].want; });
    for (size_t i = 0; i < wants.size(); ++i)
      sample_.values.push_back(
          {sample_.positions[i / lanes_.size()] * lanes_.size() + i % lanes_.size(), wants[i], wants[i]});
    for (size_t lane = 0; lane < lanes_.size(); ++lane) {
      DerivedTolerance& tolerance = second_pass_.tolerances[lane];
      tolerance.typical = typical_in_lane(wants, lane, [&](Cell want) { return tolerance.wanted(want); });
    }
  }

  std::vector<AcceptedRange> stated_rulings() {
    std::vector<AcceptedRange> ranges;
    for (const Cell cell : sample([&](size_t lane) { return subject_.tolerances[lane].width(graph_, lanes_[lane]); })) {
      const ValuePair& value = sample_.values[ranges.size()];
      const double want = second_pass_.tolerance_of(value).wanted(value.want);
      const double width = std::isfinite(want) ? real_of(cell) : 0;
      ranges.push_back({.passes = true, .low = want - width, .high = want + width, .width = width, .rounding = width});
    }
    return ranges;
  }

  void measure_by_terms(bool in_every_lane) {
    const std::vector<Cell> sizes = sample([&](size_t lane) {
      const Sides& sides = lanes_[lane];
      if (!in_every_lane && sample_.yardsticks[lane] > 0) return graph_.real(0);
      const Ref right = size_of_terms(graph_, sides.want);
      return subject_.claim.target ? right : graph_.max(right, size_of_terms(graph_, sides.got));
    });
    for (size_t lane = 0; lane < lanes_.size(); ++lane) {
      double& yardstick = sample_.yardsticks[lane];
      yardstick = std::max(yardstick, typical_in_lane(sizes, lane, real_of));
    }
  }

  void find_undecided() {
    std::vector<Cell> sure(sample_.values.size(), 1);
    if (surely_compared_ != subject_.claim.where) sure = sample([&](size_t) { return surely_compared_; });
    sample_.undecided.clear();
    for (size_t i = 0; i < sample_.values.size(); ++i) {
      const double want = second_pass_.tolerance_of(sample_.values[i]).wanted(sample_.values[i].want);
      sample_.undecided.push_back(sure[i] == 0 ||
                                  sample_.is_too_wide(i % lanes_.size(), want, sample_.ranges[i].width));
    }
  }

  void summarise() {
    std::vector<std::vector<double>> relative(lanes_.size());
    for (size_t i = 0; i < sample_.values.size(); ++i) {
      const AcceptedRange& accepted = sample_.ranges[i];
      if (std::isfinite(accepted.width))
        sample_.largest_tolerance = std::max(sample_.largest_tolerance, accepted.width);
      const double scale = second_pass_.tolerance_of(sample_.values[i]).scale(sample_.values[i].want);
      if (scale > 0) relative[i % lanes_.size()].push_back(accepted.rounding / scale);
    }
    for (size_t lane = 0; lane < lanes_.size(); ++lane) {
      std::vector<double>& parts = relative[lane];
      if (parts.empty()) parts.push_back(0);
      std::ranges::sort(parts);
      sample_.usual_tolerances.push_back(std::max(parts.back(), subject_.reference.least_tolerances[lane]));
      sample_.median_tolerances.push_back(parts[parts.size() / 2]);
    }
  }

  const PreparedCheck& subject_;
  Ref surely_compared_;
  Graph& graph_;
  SecondPass& second_pass_;
  const std::vector<Sides>& lanes_;
  CheckSample sample_;
};

}  // namespace

std::vector<size_t> spread_over(size_t size, size_t count) {
  count = std::min(count, size);
  std::vector<size_t> picks;
  for (size_t i = 0; i < count; ++i) {
    const size_t first = i * size / count;
    picks.push_back(first + mix(0, i) % ((i + 1) * size / count - first));
  }
  return picks;
}

double typical_of(std::vector<double> sizes) {
  std::erase_if(sizes, [](double size) { return size == 0 || !std::isfinite(size); });
  std::ranges::sort(sizes);
  sizes.erase(std::unique(sizes.begin(), sizes.end()), sizes.end());
  if (sizes.size() == 1 && sizes[0] >= thresholds::sentinel) return 0;
  return sizes.empty() ? 0 : sizes[3 * (sizes.size() - 1) / 4];
}

bool CheckSample::is_too_wide(size_t lane, double want, double width) const {
  if (!std::isfinite(want)) return width > 0;
  const double scale = std::max(yardsticks[lane], std::fabs(want));
  return scale > 0 && width > thresholds::widest_decided * scale;
}

bool CheckSample::is_mostly_undecided() const {
  return 2 * static_cast<size_t>(std::ranges::count(undecided, true)) > undecided.size();
}

CheckSample take_sample(const PreparedCheck& subject, Ref surely_compared, SecondPass& second_pass, double budget) {
  const bool has_runs = subject.is_derived() && !subject.reference.behaviour.is_exact;
  const size_t positions =
      has_runs ? std::clamp(second_pass.affordable(budget), smallest_sample, largest_sample) : largest_sample;
  CheckSample sample = SampleTaker(subject, surely_compared, second_pass).take(positions, budget);
  // If some values are undecided, it is worth a moment to count them all.
  constexpr double work_of_a_moment = 1 << 28;
  const size_t all = subject.claim.space.size();
  if (!has_runs || sample.is_complete || std::ranges::count(sample.undecided, true) == 0 ||
      subject.reference.fixed_cost() * runs::noisy.count > work_of_a_moment ||
      second_pass.affordable(work_of_a_moment) < all)
    return sample;
  return SampleTaker(subject, surely_compared, second_pass).take(all, INFINITY);
}

}  // namespace clrun
