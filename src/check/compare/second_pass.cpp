#include "check/compare/second_pass.hpp"

#include <algorithm>
#include <numeric>
#include <utility>

#include "check/compare/schedule.hpp"
#include "check/tolerance/thresholds.hpp"
#include "core/base/parallel.hpp"

namespace clrun {
namespace {

// Work is counted in operations on one value, of which a core does one to three in a nanosecond.

/// Runs that together cost less than this share one program.
constexpr double work_of_a_program = 1 << 21;
constexpr double work_of_a_glance = 1 << 12;
/// A tolerance of this part of a value is so far from undecided that a rough figure will do.
constexpr double narrow_share = 1e-3;
/// What a check that has failed may spend on counting its wrong values exactly.
constexpr double work_after_failure = 1 << 28;
/// Gathering one run of one value.
constexpr double work_of_gathering = 16;

}  // namespace

/// The runs of one list of pairs.
class SecondPass::Lot {
 public:
  Lot(SecondPass& second_pass, std::span<const ValuePair> pairs, bool with_range_runs)
      : schedule(second_pass.reference_.behaviour, with_range_runs),
        open(pairs.size()),
        ranges(pairs.size()),
        second_pass_(second_pass),
        pairs_(pairs) {
    std::iota(open.begin(), open.end(), 0);
    for (const ValuePair& pair : pairs) statistics_.push_back(second_pass.tolerance_of(pair).before_any_run(pair));
  }

  /// Takes the next runs for the pairs that are open, for about `work` if that is more than one, and returns
  /// what it came to.
  double take_runs(double work = work_of_a_program) {
    Reference& reference = second_pass_.reference_;
    const size_t lanes = second_pass_.tolerances.size();
    Rows rows;
    for (const size_t index : open) rows.add(pairs_[index].value / lanes);
    std::vector<size_t>& positions = rows.positions;
    const RunSet set = schedule.next(width_for(positions.size(), work));
    const size_t each_run = positions.size();
    const size_t size = second_pass_.space_.size();
    for (size_t at = 0; at < each_run * static_cast<size_t>(set.count - 1); ++at)
      positions.push_back(positions[at] + size);

    // The tables of one run are of no use to the next.
    const Graph::Scratch scratch(second_pass_.evaluator_.graph);
    Evaluator evaluator = second_pass_.evaluator_;
    const Ref run = set.number(evaluator.graph);
    Space space = second_pass_.space_;
    if (set.count > 1) space.variables.insert(space.variables.begin(), run);
    const std::vector<Cell> cells = evaluator.values_at(space, reference.in_runs(set, run), positions);

    parallel_pieces(open.size(), 4096, [&](size_t first, size_t count) {
      for (size_t i = first; i < first + count; ++i) {
        const ValuePair& pair = pairs_[open[i]];
        const DerivedTolerance& tolerance = second_pass_.tolerance_of(pair);
        for (int number = set.first; number < set.end(); ++number) {
          const size_t row = rows.of_value[i] + static_cast<size_t>(number - set.first) * each_run;
          const Cell* made = &cells[2 * (row * lanes + pair.value % lanes)];
          tolerance.add_run(statistics_[open[i]], pair, set.kind, number, made[0], made[1]);
        }
      }
    });
    return evaluator.work() - second_pass_.evaluator_.work() +
           set.count * (reference.fixed_cost() + work_of_gathering * static_cast<double>(open.size()));
  }

  /// Rules on the open pairs, taking the runs so far for `noisy_runs`.
  void rule(int noisy_runs) {
    parallel_pieces(open.size(), 4096, [&](size_t first, size_t count) {
      for (const size_t index : std::span(open).subspan(first, count))
        ranges[index] =
            second_pass_.tolerance_of(pairs_[index]).rule(statistics_[index], pairs_[index], std::max(noisy_runs, 1));
    });
  }

  /// Whether an open pair has had all the runs that could help it, or is so far off that the rest will not.
  [[nodiscard]] bool is_surely_wrong(size_t index) const {
    const ValuePair& pair = pairs_[index];
    const AcceptedRange& accepted = ranges[index];
    if (schedule.is_done() && !accepted.needs_further_runs) return true;
    const Behaviour& behaviour = second_pass_.reference_.behaviour;
    const int needed = behaviour.decides ? runs::noisy.count : thresholds::enough_for_an_estimate;
    return schedule.has_taken_the_fixed() && schedule.noisy_taken() >= needed &&
           (behaviour.decides_often || !accepted.needs_further_runs) &&
           second_pass_.tolerance_of(pair).distance(pair.got, pair.want) >
               thresholds::hopeless * accepted.width *
                   std::sqrt(runs::noisy.count / static_cast<double>(schedule.noisy_taken()));
  }

  Schedule schedule;
  std::vector<size_t> open;  ///< Indices of pairs.
  std::vector<AcceptedRange> ranges;

 private:
  int width_for(size_t positions, double work) {
    const Reference& reference = second_pass_.reference_;
    if (!cost_of_position_) {
      cost_of_position_ =
          (second_pass_.reference_.cost_of_run(positions) - reference.fixed_cost()) / static_cast<double>(positions);
    }
    double width = work / (reference.fixed_cost() + *cost_of_position_ * static_cast<double>(positions));
    // A turn costs the same for a few values as for a block of them.
    if (reference.behaviour.iterates) width = std::max(width, block_size / second_pass_.space_.volume());
    return static_cast<int>(std::clamp<double>(width, 1, reference.most_runs_at_once()));
  }

  SecondPass& second_pass_;
  std::span<const ValuePair> pairs_;
  std::vector<RunStatistics> statistics_;
  std::optional<double> cost_of_position_;
};

SecondPass::SecondPass(Evaluator& evaluator, const Space& space, Reference& reference)
    : evaluator_(evaluator), space_(space), reference_(reference) {
  for (size_t lane = 0; lane < reference.lanes.size(); ++lane)
    tolerances.emplace_back(reference.lanes[lane], reference.least_tolerances[lane], reference.behaviour);
}

std::vector<AcceptedRange> SecondPass::rule(std::span<const ValuePair> pairs, int64_t excused) {
  Lot lot(*this, pairs, true);
  Schedule& schedule = lot.schedule;
  for (bool went_further = false; !lot.open.empty();) {
    work_ += lot.take_runs();
    lot.rule(runs::noisy.count);
    std::erase_if(lot.open, [&](size_t index) { return lot.ranges[index].passes; });
    const auto lost = std::ranges::count_if(lot.open, [&](size_t index) { return lot.is_surely_wrong(index); });
    if (lost > excused && work_ > work_after_failure && schedule.noisy_taken() >= thresholds::enough_for_an_estimate) {
      lot.rule(schedule.noisy_taken());
      break;
    }
    if (!schedule.is_done()) continue;
    if (std::exchange(went_further, true)) break;
    excused -= static_cast<int64_t>(std::erase_if(lot.open, [&](size_t index) { return lot.is_surely_wrong(index); }));
    schedule.go_further();
  }
  return std::move(lot.ranges);
}

std::vector<AcceptedRange> SecondPass::measure(std::span<const ValuePair> values, double budget) {
  // Overflow and flushing are the kernel's choice, and say nothing about the check.
  Lot lot(*this, values, false);
  const Schedule& schedule = lot.schedule;
  const auto all_narrow = [&] {
    lot.rule(schedule.noisy_taken());
    return std::ranges::all_of(lot.open, [&](size_t index) {
      return lot.ranges[index].width <= narrow_share * tolerance_of(values[index]).scale(values[index].want);
    });
  };
  const Behaviour& behaviour = reference_.behaviour;
  if (!values.empty() && !behaviour.is_exact && !behaviour.decides && !behaviour.iterates) {
    // Without jumps and feedback, a glance tells a tolerance that is nowhere near too wide.
    budget -= lot.take_runs(work_of_a_glance);
    if (all_narrow()) return std::move(lot.ranges);
  }
  const auto has_estimate = [&] {
    return schedule.noisy_taken() >= thresholds::enough_for_an_estimate || (schedule.noisy_taken() > 0 && all_narrow());
  };
  while (!values.empty() && !schedule.is_done() && (budget > 0 || !has_estimate())) budget -= lot.take_runs();
  lot.rule(schedule.noisy_taken());
  return std::move(lot.ranges);
}

size_t SecondPass::affordable(double budget) {
  constexpr size_t few = 64;
  const double each = (reference_.cost_of_run(few) - reference_.fixed_cost()) / few + work_of_gathering;
  return static_cast<size_t>(budget / (each * (runs::noisy.count + runs::rounding.count)));
}

}  // namespace clrun
