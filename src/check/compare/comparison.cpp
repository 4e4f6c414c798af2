#include "check/compare/comparison.hpp"

#include <algorithm>
#include <utility>

#include "core/base/hash.hpp"
#include "core/base/parallel.hpp"

namespace clrun {
namespace {

/// Pairs wait until there are this many, since the tables of the runs are made again for each lot.
constexpr size_t most_pending = size_t{1} << 20;
/// The operations for a sample: a part of the first pass's, or at least enough for a light reference.
constexpr double sample_share = 1.0 / 32;
constexpr double least_sample_work = 1 << 21;
/// The operations for the first values that are far off. They show whether the check fails.
constexpr double probe_work = 1 << 26;
constexpr size_t smallest_probe = 16;
constexpr size_t ranges_kept = 64;

}  // namespace

Comparison::Comparison(const PreparedCheck& subject)
    : subject_(subject),
      slack_(subject),
      second_pass_(subject.evaluator, subject.claim.space, subject.reference),
      wrong_(subject.claim.space.size() * subject.lanes()),
      rounded_(wrong_.size()),
      undecided_(subject) {}

Findings Comparison::run() {
  compare_all(false);
  summarise();
  invariant(findings_.wrong + findings_.undecided + findings_.rounded <= findings_.compared,
            "no value is counted twice");
  return findings_;
}

bool Comparison::holds() {
  far_is_wrong_ = true;
  compare_all(true);
  return findings_.is_excused_by(subject_.outliers);
}

Findings Comparison::take_as_wrong(const Bitmap& values, uint64_t compared) {
  wrong_.add(values);
  sample();
  return findings_ = {.compared = compared, .wrong = wrong_.count()};
}

const CheckSample& Comparison::sample() {
  if (!sample_) {
    const double work = subject_.evaluator.work() + first_pass_cost_ * subject_.claim.space.volume();
    sample_ =
        take_sample(subject_, slack_.surely_compared(), second_pass_, std::max(least_sample_work, sample_share * work));
  }
  return *sample_;
}

int64_t Comparison::excused() const {
  if (findings_.unwritten > 0) return -1;
  return static_cast<int64_t>(subject_.outliers * static_cast<double>(wrong_.size())) -
         static_cast<int64_t>(findings_.wrong);
}

void Comparison::compare_all(bool stops_at_failure) {
  FirstPass first_pass(subject_);
  first_pass_cost_ = first_pass.cost();
  const size_t size = subject_.claim.space.size();
  for (size_t first = 0; first < size; first += first_pass.batch()) {
    take(first_pass.run(first, std::min(first_pass.batch(), size - first)));
    if (stops_at_failure && has_failed()) return;
    if (near_.size() + far_.size() < most_pending && first + first_pass.batch() < size) continue;
    test_far_pairs();
    test_near_pairs();
  }
}

void Comparison::take(FirstPassResult passed_over) {
  findings_.compared += passed_over.compared;
  for (std::vector<ValuePair>* pairs : {&passed_over.unwritten, &passed_over.pairs}) {
    for (const size_t value : slack_.take_out_uncertain(*pairs)) undecided_.add(value);
  }
  // The marker is left out of the fingerprint, since another run may use another.
  for (const ValuePair& pair : passed_over.unwritten) mark_wrong({pair.value, 0, 0});
  findings_.unwritten += passed_over.unwritten.size();
  if (!subject_.claim.target && subject_.is_derived() && !passed_over.pairs.empty()) {
    for (const size_t value : slack_.ease_left_sides(passed_over.pairs, excused(), first_pass_cost_))
      undecided_.add(value);
    // The error of a truth or a count is what is left of it now.
    if (std::ranges::none_of(subject_.reference.lanes, &Sides::is_real)) {
      passed_over.largest_error = 0;
      for (const ValuePair& pair : passed_over.pairs)
        passed_over.largest_error =
            std::max(passed_over.largest_error, second_pass_.tolerance_of(pair).distance(pair.got, pair.want));
    }
  }
  findings_.largest_error = std::max(findings_.largest_error, passed_over.largest_error);
  if (passed_over.pairs.empty()) return;
  sort_out(passed_over.pairs);
}

/// Settles the pairs that need no runs, and puts the others aside for theirs.
void Comparison::sort_out(const std::vector<ValuePair>& pairs) {
  enum Kind : uint8_t { right, faulty, near, far };
  const std::vector<double> usual = subject_.is_derived() ? sample().usual_tolerances : std::vector<double>();
  const auto kind_of = [&](const ValuePair& pair) {
    const size_t lane = pair.value % subject_.lanes();
    const DerivedTolerance& allowed = tolerance(lane);
    if (!subject_.is_derived()) {
      // No tolerance is met by a NaN, or by an overflow in storing.
      const bool is_special = subject_.reference.lanes[lane].is_real() && !std::isfinite(real_of(pair.got));
      return is_special && allowed.are_same(pair.got, pair.want) ? right : faulty;
    }
    if (allowed.rule(allowed.before_any_run(pair), pair, 1).passes) return right;
    return allowed.distance(pair.got, pair.want) <= 2 * usual[lane] * allowed.scale(pair.want) ? near : far;
  };
  std::vector<Kind> kinds(pairs.size());
  parallel_pieces(pairs.size(), 1 << 14, [&](size_t first, size_t count) {
    std::transform(&pairs[first], &pairs[first] + count, &kinds[first], kind_of);
  });
  for (size_t i = 0; i < pairs.size(); ++i) {
    if (kinds[i] == faulty || (kinds[i] == far && far_is_wrong_)) {
      mark_wrong(pairs[i]);
    } else if (kinds[i] != right) {
      (kinds[i] == near ? near_ : far_).push_back(pairs[i]);
    }
  }
}

void Comparison::test_far_pairs() {
  std::span<const ValuePair> left = far_;
  for (size_t piece = left.empty() ? 0 : std::max(smallest_probe, second_pass_.affordable(probe_work));
       !left.empty() && !far_is_wrong_; piece *= 8) {
    piece = std::min({piece, left.size(), most_pending});
    const uint64_t wrong_before = findings_.wrong;
    test_with_runs(left.first(piece));
    left = left.subspan(piece);
    far_is_wrong_ = has_failed() && piece >= smallest_probe && 10 * (findings_.wrong - wrong_before) >= 9 * piece;
  }
  for (const ValuePair& pair : left) mark_wrong(pair);
  far_.clear();
}

void Comparison::test_near_pairs() {
  // If most values are left over, the kernel may be slightly wrong everywhere, which a few of them show.
  constexpr size_t few = 4096;
  size_t piece = 2 * near_.size() > findings_.compared && !has_failed() ? few : most_pending;
  for (size_t first = 0; first < near_.size(); first += std::exchange(piece, most_pending))
    test_with_runs(std::span(near_).subspan(first, std::min(piece, near_.size() - first)));
  near_.clear();
}

void Comparison::test_with_runs(std::span<const ValuePair> pairs) {
  const std::vector<AcceptedRange> ranges = second_pass_.rule(pairs, excused());
  size_t kept = 0;
  for (size_t i = 0; i < pairs.size(); ++i) {
    const ValuePair& pair = pairs[i];
    const AcceptedRange& accepted = ranges[i];
    if (!accepted.passes) {
      mark_wrong(pair);
      if (kept++ < ranges_kept) first_wrong_[pair.value] = {pair, accepted};
      continue;
    }
    if (std::isfinite(accepted.width))
      findings_.largest_tolerance = std::max(findings_.largest_tolerance, accepted.width);
    const size_t lane = pair.value % subject_.lanes();
    const bool is_other_integer =
        !subject_.reference.lanes[lane].is_real() && !tolerance(lane).are_same(pair.got, pair.want);
    if (is_other_integer && !accepted.passes_in_chaos) {
      rounded_.set(pair.value);
      ++findings_.rounded;
    } else if (accepted.passes_in_chaos ||
               sample().is_too_wide(lane, tolerance(lane).wanted(pair.want), accepted.width)) {
      undecided_.add(pair.value);
    }
  }
}

void Comparison::mark_wrong(const ValuePair& pair) {
  wrong_.set(pair.value);
  ++findings_.wrong;
  findings_.fingerprint += mix(pair.value, static_cast<uint64_t>(pair.got));
}

void Comparison::summarise() {
  if (subject_.is_condition() || findings_.compared == 0) {
    findings_.undecided = undecided_.count_without(wrong_, rounded_);
    return;
  }
  const CheckSample& sampled = sample();
  // The sample may have missed the largest values, but what passed was allowed.
  findings_.largest_tolerance = std::max(
      {findings_.largest_tolerance, sampled.largest_tolerance, findings_.wrong == 0 ? findings_.largest_error : 0});
  undecided_.add_sampled(sampled);
  // A value that passes early is not measured in full. If most that were are undecided, it is taken to be.
  const bool presumes = subject_.is_derived() && !sampled.is_complete && sampled.is_mostly_undecided();
  findings_.undecided =
      presumes ? findings_.compared - findings_.wrong - findings_.rounded : undecided_.count_without(wrong_, rounded_);
}

}  // namespace clrun
