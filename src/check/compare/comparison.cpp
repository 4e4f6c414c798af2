#include "check/compare/comparison.hpp"

#include <algorithm>

#include "base/hash.hpp"
#include "base/parallel.hpp"
#include "check/allowance/envelope.hpp"
#include "data/poison.hpp"

namespace clrun {
namespace {

/// Doubts wait until there are this many, since each hearing makes the tables of its runs again.
constexpr size_t most_pending = size_t{1} << 20;
/// The operations for a survey: a part of the sieve's, or at least enough for a light reference.
constexpr double survey_share = 1.0 / 32;
constexpr double least_survey_work = 1 << 21;
/// The operations for the first values that are far off. They show whether the check fails.
constexpr double probe_work = 1 << 26;
constexpr size_t smallest_probe = 16;
constexpr size_t rulings_kept = 64;

Ref surely(Graph& graph, KernelModel& model, Ref truth) {
  return truth->is_constant() ? truth : Envelope(graph, model, {runs::rounding, runs::noisy}).low(truth);
}

}  // namespace

Comparison::Comparison(Planner& planner, const Claim& claim, KernelModel& model, Reference& reference,
                       std::vector<Tolerance> tolerances, double outliers)
    : tolerances_(std::move(tolerances)),
      model_(model),
      subject_{planner, claim, reference, tolerances_, surely(planner.graph, model, claim.where)},
      outliers_(outliers),
      judge_(planner, claim.space, reference),
      wrong_(claim.space.size() * claim.left.size()) {}

Findings Comparison::run() {
  compare_all();
  count_undecided();
  return findings_;
}

bool Comparison::holds() {
  only_whether_ = far_is_wrong_ = true;
  compare_all();
  return findings_.is_excused_by(outliers_);
}

const Survey& Comparison::survey() {
  if (!survey_) {
    const double work = subject_.planner.work() + sieve_cost_ * claim().space.volume();
    survey_ = take_survey(subject_, judge_, std::max(least_survey_work, survey_share * work));
  }
  return *survey_;
}

/// How many more values may be wrong without the check surely failing. Negative if it has.
int64_t Comparison::excused() const {
  if (findings_.unwritten > 0) return -1;
  return static_cast<int64_t>(outliers_ * static_cast<double>(wrong_.size())) - static_cast<int64_t>(findings_.wrong);
}

void Comparison::compare_all() {
  Sieve sieve(subject_);
  sieve_cost_ = sieve.cost();
  const size_t size = claim().space.size();
  for (size_t first = 0; first < size; first += sieve.batch()) {
    take(sieve.run(first, std::min(sieve.batch(), size - first)));
    if (only_whether_ && excused() < 0) return;
    if (near_.size() + far_.size() >= most_pending) hear_pending();
  }
  hear_pending();
}

void Comparison::take(Sifted sifted) {
  findings_.compared += sifted.compared;
  findings_.largest_error = std::max(findings_.largest_error, sifted.largest_error);
  leave_out_uncertain(sifted.unwritten);
  leave_out_uncertain(sifted.doubts);
  // Poison differs from run to run.
  for (const Doubt& doubt : sifted.unwritten) condemn({doubt.value, 0, 0});
  findings_.unwritten += sifted.unwritten.size();
  if (sifted.doubts.empty() || (only_whether_ && excused() < 0)) return;
  if (!claim().target && is_derived()) give_benefit_of_doubt(sifted.doubts);
  sort_out(sifted.doubts);
}

/// For each doubt, the outputs for its lane at its position.
std::vector<Cell> Comparison::values_of(std::span<const Doubt> doubts, const std::function<Refs(size_t)>& outputs) {
  Refs all;
  for (size_t lane = 0; lane < lanes(); ++lane) std::ranges::copy(outputs(lane), std::back_inserter(all));
  std::vector<size_t> positions;
  std::vector<size_t> rows;
  for (const Doubt& doubt : doubts) {
    if (positions.empty() || positions.back() != doubt.value / lanes()) positions.push_back(doubt.value / lanes());
    rows.push_back(positions.size() - 1);
  }
  const std::vector<Cell> cells = subject_.planner.values_at(claim().space, all, positions);
  const size_t each = all.size() / lanes();
  std::vector<Cell> picked;
  for (size_t i = 0; i < doubts.size(); ++i)
    std::copy_n(&cells[(rows[i] * lanes() + doubts[i].value % lanes()) * each], each, std::back_inserter(picked));
  return picked;
}

/// Where "where" holds only by a rounding, the kernel may rightly have done something else.
void Comparison::leave_out_uncertain(std::vector<Doubt>& doubts) {
  if (subject_.surely_compared == claim().where || doubts.empty()) return;
  const std::vector<Cell> sure = values_of(doubts, [&](size_t) { return Refs{subject_.surely_compared}; });
  std::vector<Doubt> kept;
  for (size_t i = 0; i < doubts.size(); ++i) sure[i] != 0 ? kept.push_back(doubts[i]) : mark_undecided(doubts[i].value);
  doubts = std::move(kept);
}

/// Moves a truth or a count on the left as near to what is wanted as rounding can take it. If it takes more than the
/// kernel's own way of rounding, the value is undecided.
void Comparison::give_benefit_of_doubt(std::vector<Doubt>& doubts) {
  Envelope rounded(graph(), model_, {runs::rounding});
  Envelope noisy(graph(), model_, {runs::rounding, runs::noisy});
  bool moves = false;
  const auto nearest = [&](size_t lane) {
    const Sides& sides = subject_.reference.lanes[lane];
    Refs values;
    for (Envelope* envelope : {&rounded, &noisy}) {
      const bool stays = sides.is_real() || envelope->low(sides.got) == envelope->high(sides.got);
      values.push_back(stays
                           ? sides.got
                           : graph().min(graph().max(sides.want, envelope->low(sides.got)), envelope->high(sides.got)));
      moves |= !stays;
    }
    return values;
  };
  for (size_t lane = 0; lane < lanes(); ++lane) nearest(lane);
  if (!moves) return;

  // A piece at a time, since all the runs are taken for each value.
  const size_t piece = std::max(smallest_probe, static_cast<size_t>(probe_work / (runs::noisy.count * sieve_cost_)));
  int64_t excusable = excused();
  for (size_t first = 0; first < doubts.size() && excusable >= 0; first += piece) {
    const std::span<Doubt> some = std::span(doubts).subspan(first, std::min(piece, doubts.size() - first));
    const std::vector<Cell> cells = values_of(some, nearest);
    for (size_t i = 0; i < some.size(); ++i) {
      if (cells[2 * i + 1] != cells[2 * i]) mark_undecided(some[i].value);
      some[i].got = cells[2 * i + 1];
      if (some[i].got != some[i].want && subject_.reference.behaviour.is_exact) --excusable;
    }
  }
}

/// Settles the doubts that need no runs, and puts the others aside for theirs.
void Comparison::sort_out(const std::vector<Doubt>& doubts) {
  enum Kind : uint8_t { right, wrong, near, far };
  const std::vector<double> usual = is_derived() ? survey().usual_allowances : std::vector<double>();
  std::vector<Kind> kinds(doubts.size());
  parallel_pieces(doubts.size(), 1 << 14, [&](size_t first, size_t count) {
    for (size_t i = first; i < first + count; ++i) {
      const Doubt& doubt = doubts[i];
      const Gauge& gauge = judge_.gauge_of(doubt);
      if (!is_derived()) {
        // No tolerance is met by a NaN, or by an overflow in storing.
        const bool is_special =
            !std::isfinite(real_of(doubt.got)) && subject_.reference.lanes[doubt.value % lanes()].is_real();
        kinds[i] = is_special && gauge.are_same(doubt.got, doubt.want) ? right : wrong;
      } else if (gauge.rule(gauge.start(doubt), doubt, 1).passes) {
        kinds[i] = right;
      } else {
        const double usually = usual[doubt.value % lanes()] * gauge.scale(doubt.want);
        kinds[i] = gauge.distance(doubt.got, doubt.want) <= 2 * usually ? near : far;
      }
    }
  });
  for (size_t i = 0; i < doubts.size(); ++i) {
    if (kinds[i] == wrong || (kinds[i] == far && far_is_wrong_)) {
      condemn(doubts[i]);
    } else if (kinds[i] != right) {
      (kinds[i] == near ? near_ : far_).push_back(doubts[i]);
    }
  }
}

void Comparison::hear_pending() {
  std::span<const Doubt> far = far_;
  for (size_t piece = far.empty() ? 0 : std::max(smallest_probe, judge_.affordable(probe_work));
       !far.empty() && !far_is_wrong_; piece *= 8) {
    piece = std::min({piece, far.size(), most_pending});
    const uint64_t wrong_before = findings_.wrong;
    hear(far.first(piece));
    far = far.subspan(piece);
    far_is_wrong_ = excused() < 0 && piece >= smallest_probe && 10 * (findings_.wrong - wrong_before) >= 9 * piece;
  }
  for (const Doubt& doubt : far) condemn(doubt);
  for (size_t first = 0; first < near_.size() && !(only_whether_ && excused() < 0); first += most_pending)
    hear(std::span(near_).subspan(first, std::min(most_pending, near_.size() - first)));
  near_.clear();
  far_.clear();
}

void Comparison::hear(std::span<const Doubt> doubts) {
  const std::vector<Ruling> rulings = judge_.rule(doubts, excused());
  size_t kept = 0;
  for (size_t i = 0; i < doubts.size(); ++i) {
    const Doubt& doubt = doubts[i];
    const Ruling& ruling = rulings[i];
    if (!ruling.passes) {
      condemn(doubt);
      if (kept++ < rulings_kept) first_wrong_[doubt.value] = ruling;
      continue;
    }
    if (std::isfinite(ruling.width)) findings_.largest_allowance = std::max(findings_.largest_allowance, ruling.width);
    if (survey().is_too_wide(doubt.value % lanes(), judge_.gauge_of(doubt).wanted(doubt.want), ruling.width))
      mark_undecided(doubt.value);
  }
}

void Comparison::condemn(const Doubt& doubt) {
  wrong_.set(doubt.value);
  ++findings_.wrong;
  findings_.fingerprint += mix(doubt.value, static_cast<uint64_t>(doubt.got));
}

void Comparison::mark_undecided(size_t value) {
  if (!undecided_) undecided_.emplace(wrong_.size());
  undecided_->set(value);
}

/// Finds every value whose stated tolerance is too wide.
void Comparison::mark_too_wide() {
  Refs wide;
  for (size_t lane = 0; lane < lanes(); ++lane) {
    const Sides& sides = subject_.reference.lanes[lane];
    const Ref size = graph().abs(graph().to_real(sides.want, sides.type));
    const Ref widest =
        graph().multiply(graph().real(widest_decided), graph().max(size, graph().real(survey().yardsticks[lane])));
    wide.push_back(graph().both(claim().where, graph().less(widest, tolerances_[lane].width(graph(), sides))));
  }
  subject_.planner.compile(claim().space, wide, Faults::ignore).run(0, claim().space.size(), [&](const Block& block) {
    for (size_t lane = 0; lane < lanes(); ++lane) {
      const Cell* marks = block[lane];
      for (size_t i = 0; i < block.count; ++i) {
        if (marks[i] != 0) undecided_->set(block.position(i) * lanes() + lane);
      }
    }
  });
}

void Comparison::count_undecided() {
  const bool is_condition = claim().right.empty();
  if (!is_condition && findings_.compared > 0) {
    const Survey& surveyed = survey();
    findings_.largest_allowance = std::max(findings_.largest_allowance, surveyed.largest_allowance);
    // The sample may have missed the largest values, but what passed was allowed.
    if (findings_.wrong == 0)
      findings_.largest_allowance = std::max(findings_.largest_allowance, findings_.largest_error);
    if (is_derived() && !surveyed.is_complete && surveyed.is_mostly_undecided()) {
      // A value that passes early is not measured in full, and here most that were are undecided.
      findings_.undecided = findings_.compared - findings_.wrong;
      return;
    }
    for (size_t i = 0; i < surveyed.values.size(); ++i) {
      if (surveyed.undecided[i] && (surveyed.is_complete || !is_derived())) mark_undecided(surveyed.values[i].value);
    }
    if (!is_derived() && !surveyed.is_complete && undecided_) mark_too_wide();
  }
  if (is_condition) findings_.largest_allowance = 0;
  if (is_condition && findings_.wrong == 0) findings_.largest_error = 0;
  for (size_t value = undecided_ ? undecided_->next(0) : wrong_.size(); value < wrong_.size();
       value = undecided_->next(value + 1))
    findings_.undecided += wrong_.test(value) ? 0U : 1U;
}

Sample Comparison::sample(size_t value) {
  if (!sampler_) {
    Refs outputs;
    for (size_t lane = 0; lane < lanes(); ++lane) {
      const Sides& sides = subject_.reference.lanes[lane];
      outputs.insert(outputs.end(), {sides.got, sides.want, tolerances_[lane].width(graph(), sides)});
    }
    sampler_.emplace(subject_.planner.compile(claim().space, outputs, Faults::ignore));
  }
  const size_t position = value / lanes();
  const size_t lane = value % lanes();
  if (claim().streams) claim().target->contents->focus(position, 1);
  const std::vector<Cell> cells = sampler_->values_at({&position, 1});
  const Sides& sides = subject_.reference.lanes[lane];
  const Scalar type = sides.is_real() && !is_float(sides.type) ? Scalar::f64 : sides.type;
  Sample sample{{type, cells[3 * lane]}, {type, cells[3 * lane + 1]}, 0, 0};
  const double want = sample.want.as_real();
  const double width = is_derived() ? survey().usual_allowances[lane] * gauge(lane).scale(sample.want.cell)
                                    : real_of(cells[3 * lane + 2]);
  std::tie(sample.low, sample.high) = std::pair(want - width, want + width);
  if (is_float(type)) {
    sample.low = std::min(sample.low, round_to(want, type));
    sample.high = std::max(sample.high, round_to(want, type));
  }
  if (const auto known = first_wrong_.find(value); known != first_wrong_.end())
    std::tie(sample.low, sample.high) = std::tie(known->second.low, known->second.high);
  return sample;
}

bool Comparison::is_unwritten(size_t value) {
  Poison* poison = claim().target ? claim().target->contents->poison.get() : nullptr;
  if (poison == nullptr) return false;
  const Ref loaded = claim().left[value % lanes()].node;
  const std::vector<Cell> cells = evaluate_at(value / lanes(), {loaded, loaded->args[0], loaded->args[1]});
  const auto leaf = static_cast<size_t>(cells[2]);
  return cells[0] == poison->cell(leaf) && poison->confirm(static_cast<size_t>(cells[1]), leaf);
}

std::vector<Cell> Comparison::evaluate_at(size_t position, const Refs& nodes) {
  Program program = subject_.planner.compile(claim().space, nodes, Faults::ignore, 1);
  if (claim().streams) claim().target->contents->focus(position, 1);
  return program.values_at({&position, 1});
}

}  // namespace clrun
