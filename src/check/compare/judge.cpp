#include "check/compare/judge.hpp"

#include <algorithm>
#include <numeric>
#include <utility>

#include "core/base/parallel.hpp"
#include "check/compare/schedule.hpp"

namespace clrun {
namespace {

// Work is counted in operations on one value, of which a core does one to three in a nanosecond.

/// Runs that together cost less than this share one program.
constexpr double work_of_a_program = 1 << 21;
constexpr double work_of_a_glance = 1 << 12;
/// An allowance of this part of a value is so far from undecided that a rough figure will do.
constexpr double narrow_share = 1e-3;
/// What a check that has failed may spend on counting its wrong values exactly.
constexpr double work_after_failure = 1 << 28;
/// Gathering one run of one value.
constexpr double work_of_gathering = 16;
/// These many noisy runs give the allowance of a reference without jumps to well within `hopeless`.
constexpr int enough_for_an_estimate = 4;
constexpr double hopeless = 64;

}  // namespace

/// The runs of one list of doubts.
class Judge::Lot {
 public:
  Lot(Judge& judge, std::span<const Doubt> doubts, bool with_range_runs)
      : schedule(judge.reference_.behaviour, with_range_runs),
        open(doubts.size()),
        rulings(doubts.size()),
        judge_(judge),
        doubts_(doubts) {
    std::iota(open.begin(), open.end(), 0);
    for (const Doubt& doubt : doubts) statistics_.push_back(judge.allowance_of(doubt).before_any_run(doubt));
  }

  /// Takes the next runs for the doubts that are open, for about `work` if that is more than one, and returns
  /// what it came to.
  double take_runs(double work = work_of_a_program) {
    Reference& reference = judge_.reference_;
    const size_t lanes = judge_.allowances.size();
    Rows rows;
    for (const size_t index : open) rows.add(doubts_[index].value / lanes);
    std::vector<size_t>& positions = rows.positions;
    const RunSet set = schedule.next(width_for(positions.size(), work));
    const size_t each_run = positions.size();
    const size_t size = judge_.space_.size();
    for (size_t at = 0; at < each_run * static_cast<size_t>(set.count - 1); ++at)
      positions.push_back(positions[at] + size);

    // The tables of one run are of no use to the next.
    const Graph::Scratch scratch(judge_.evaluator_.graph);
    Evaluator evaluator = judge_.evaluator_;
    const Ref run = set.number(evaluator.graph);
    Space space = judge_.space_;
    if (set.count > 1) space.variables.insert(space.variables.begin(), run);
    const std::vector<Cell> cells = evaluator.values_at(space, reference.in_runs(set, run), positions);

    parallel_pieces(open.size(), 4096, [&](size_t first, size_t count) {
      for (size_t i = first; i < first + count; ++i) {
        const Doubt& doubt = doubts_[open[i]];
        const LaneAllowance& allowance = judge_.allowance_of(doubt);
        for (int number = set.first; number < set.end(); ++number) {
          const size_t row = rows.of_value[i] + static_cast<size_t>(number - set.first) * each_run;
          const Cell* pair = &cells[2 * (row * lanes + doubt.value % lanes)];
          allowance.add_run(statistics_[open[i]], doubt, set.kind, number, pair[0], pair[1]);
        }
      }
    });
    return evaluator.work() - judge_.evaluator_.work() +
           set.count * (reference.fixed_cost() + work_of_gathering * static_cast<double>(open.size()));
  }

  /// Rules on the open doubts, taking the runs so far for `noisy_runs`.
  void rule(int noisy_runs) {
    parallel_pieces(open.size(), 4096, [&](size_t first, size_t count) {
      for (const size_t index : std::span(open).subspan(first, count))
        rulings[index] =
            judge_.allowance_of(doubts_[index]).rule(statistics_[index], doubts_[index], std::max(noisy_runs, 1));
    });
  }

  /// Whether an open doubt has had all the runs that could help it, or is so far off that the rest will not.
  [[nodiscard]] bool is_surely_wrong(size_t index) const {
    const Doubt& doubt = doubts_[index];
    const Ruling& ruling = rulings[index];
    if (schedule.is_done() && !ruling.needs_further_runs) return true;
    const Behaviour& behaviour = judge_.reference_.behaviour;
    const int needed = behaviour.decides ? runs::noisy.count : enough_for_an_estimate;
    return schedule.has_taken_the_fixed() && schedule.noisy_taken() >= needed &&
           (behaviour.decides_often || !ruling.needs_further_runs) &&
           judge_.allowance_of(doubt).distance(doubt.got, doubt.want) >
               hopeless * ruling.width * std::sqrt(runs::noisy.count / static_cast<double>(schedule.noisy_taken()));
  }

  Schedule schedule;
  std::vector<size_t> open;  ///< Indices of doubts.
  std::vector<Ruling> rulings;

 private:
  int width_for(size_t positions, double work) {
    const Reference& reference = judge_.reference_;
    if (!cost_of_position_) {
      cost_of_position_ =
          (judge_.reference_.cost_of_run(positions) - reference.fixed_cost()) / static_cast<double>(positions);
    }
    double width = work / (reference.fixed_cost() + *cost_of_position_ * static_cast<double>(positions));
    // A turn costs the same for a few values as for a block of them.
    if (reference.behaviour.iterates) width = std::max(width, block_size / judge_.space_.volume());
    return static_cast<int>(std::clamp<double>(width, 1, reference.most_runs_at_once()));
  }

  Judge& judge_;
  std::span<const Doubt> doubts_;
  std::vector<RunStatistics> statistics_;
  std::optional<double> cost_of_position_;
};

Judge::Judge(Evaluator& evaluator, const Space& space, Reference& reference)
    : evaluator_(evaluator), space_(space), reference_(reference) {
  for (size_t lane = 0; lane < reference.lanes.size(); ++lane)
    allowances.emplace_back(reference.lanes[lane], reference.least_allowances[lane], reference.behaviour);
}

std::vector<Ruling> Judge::rule(std::span<const Doubt> doubts, int64_t excused) {
  Lot lot(*this, doubts, true);
  Schedule& schedule = lot.schedule;
  for (bool went_further = false; !lot.open.empty();) {
    work_ += lot.take_runs();
    lot.rule(runs::noisy.count);
    std::erase_if(lot.open, [&](size_t index) { return lot.rulings[index].passes; });
    const auto lost = std::ranges::count_if(lot.open, [&](size_t index) { return lot.is_surely_wrong(index); });
    if (lost > excused && work_ > work_after_failure && schedule.noisy_taken() >= enough_for_an_estimate) {
      lot.rule(schedule.noisy_taken());
      break;
    }
    if (!schedule.is_done()) continue;
    if (std::exchange(went_further, true)) break;
    excused -= static_cast<int64_t>(std::erase_if(lot.open, [&](size_t index) { return lot.is_surely_wrong(index); }));
    schedule.go_further();
  }
  return std::move(lot.rulings);
}

std::vector<Ruling> Judge::measure(std::span<const Doubt> values, double budget) {
  // Overflow and flushing are the kernel's choice, and say nothing about the check.
  Lot lot(*this, values, false);
  const Schedule& schedule = lot.schedule;
  const auto all_narrow = [&] {
    lot.rule(schedule.noisy_taken());
    return std::ranges::all_of(lot.open, [&](size_t index) {
      return lot.rulings[index].width <= narrow_share * allowance_of(values[index]).scale(values[index].want);
    });
  };
  const Behaviour& behaviour = reference_.behaviour;
  if (!values.empty() && !behaviour.is_exact && !behaviour.decides && !behaviour.iterates) {
    // Without jumps and feedback, a glance tells an allowance that is nowhere near too wide.
    budget -= lot.take_runs(work_of_a_glance);
    if (all_narrow()) return std::move(lot.rulings);
  }
  const auto has_estimate = [&] {
    return schedule.noisy_taken() >= enough_for_an_estimate || (schedule.noisy_taken() > 0 && all_narrow());
  };
  while (!values.empty() && !schedule.is_done() && (budget > 0 || !has_estimate())) budget -= lot.take_runs();
  lot.rule(schedule.noisy_taken());
  return std::move(lot.rulings);
}

size_t Judge::affordable(double budget) {
  constexpr size_t few = 64;
  const double each = (reference_.cost_of_run(few) - reference_.fixed_cost()) / few + work_of_gathering;
  return static_cast<size_t>(budget / (each * (runs::noisy.count + runs::rounding.count)));
}

}  // namespace clrun
