#include "check/compare/comparison.hpp"

#include <algorithm>
#include <utility>

#include "core/base/hash.hpp"
#include "core/base/parallel.hpp"

namespace clrun {
namespace {

/// Doubts wait until there are this many, since the tables of the runs are made again for each lot.
constexpr size_t most_pending = size_t{1} << 20;
/// The operations for a survey: a part of the sieve's, or at least enough for a light reference.
constexpr double survey_share = 1.0 / 32;
constexpr double least_survey_work = 1 << 21;
/// The operations for the first values that are far off. They show whether the check fails.
constexpr double probe_work = 1 << 26;
constexpr size_t smallest_probe = 16;
constexpr size_t rulings_kept = 64;

}  // namespace

Comparison::Comparison(const Subject& subject)
    : subject_(subject),
      slack_(subject),
      judge_(subject.evaluator, subject.claim.space, subject.reference),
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

const Survey& Comparison::survey() {
  if (!survey_) {
    const double work = subject_.evaluator.work() + sieve_cost_ * subject_.claim.space.volume();
    survey_ = take_survey(subject_, slack_.surely_compared(), judge_, std::max(least_survey_work, survey_share * work));
  }
  return *survey_;
}

int64_t Comparison::excused() const {
  if (findings_.unwritten > 0) return -1;
  return static_cast<int64_t>(subject_.outliers * static_cast<double>(wrong_.size())) -
         static_cast<int64_t>(findings_.wrong);
}

void Comparison::compare_all(bool stops_at_failure) {
  Sieve sieve(subject_);
  sieve_cost_ = sieve.cost();
  const size_t size = subject_.claim.space.size();
  for (size_t first = 0; first < size; first += sieve.batch()) {
    take(sieve.run(first, std::min(sieve.batch(), size - first)));
    if (stops_at_failure && has_failed()) return;
    if (near_.size() + far_.size() < most_pending && first + sieve.batch() < size) continue;
    judge_far_doubts();
    judge_near_doubts();
  }
}

void Comparison::take(Sifted sifted) {
  findings_.compared += sifted.compared;
  for (std::vector<Doubt>* doubts : {&sifted.unwritten, &sifted.doubts}) {
    for (const size_t value : slack_.take_out_uncertain(*doubts)) undecided_.add(value);
  }
  // The marker is left out of the fingerprint, since another run may use another.
  for (const Doubt& doubt : sifted.unwritten) mark_wrong({doubt.value, 0, 0});
  findings_.unwritten += sifted.unwritten.size();
  if (!subject_.claim.target && subject_.is_derived() && !sifted.doubts.empty()) {
    for (const size_t value : slack_.ease_left_sides(sifted.doubts, excused(), sieve_cost_)) undecided_.add(value);
    // The error of a truth or a count is what is left of it now.
    if (std::ranges::none_of(subject_.reference.lanes, &Sides::is_real)) {
      sifted.largest_error = 0;
      for (const Doubt& doubt : sifted.doubts)
        sifted.largest_error =
            std::max(sifted.largest_error, judge_.allowance_of(doubt).distance(doubt.got, doubt.want));
    }
  }
  findings_.largest_error = std::max(findings_.largest_error, sifted.largest_error);
  if (sifted.doubts.empty()) return;
  sort_out(sifted.doubts);
}

/// Settles the doubts that need no runs, and puts the others aside for theirs.
void Comparison::sort_out(const std::vector<Doubt>& doubts) {
  enum Kind : uint8_t { right, faulty, near, far };
  const std::vector<double> usual = subject_.is_derived() ? survey().usual_allowances : std::vector<double>();
  const auto kind_of = [&](const Doubt& doubt) {
    const size_t lane = doubt.value % subject_.lanes();
    const LaneAllowance& allowed = allowance(lane);
    if (!subject_.is_derived()) {
      // No tolerance is met by a NaN, or by an overflow in storing.
      const bool is_special = subject_.reference.lanes[lane].is_real() && !std::isfinite(real_of(doubt.got));
      return is_special && allowed.are_same(doubt.got, doubt.want) ? right : faulty;
    }
    if (allowed.rule(allowed.before_any_run(doubt), doubt, 1).passes) return right;
    return allowed.distance(doubt.got, doubt.want) <= 2 * usual[lane] * allowed.scale(doubt.want) ? near : far;
  };
  std::vector<Kind> kinds(doubts.size());
  parallel_pieces(doubts.size(), 1 << 14, [&](size_t first, size_t count) {
    std::transform(&doubts[first], &doubts[first] + count, &kinds[first], kind_of);
  });
  for (size_t i = 0; i < doubts.size(); ++i) {
    if (kinds[i] == faulty || (kinds[i] == far && far_is_wrong_)) {
      mark_wrong(doubts[i]);
    } else if (kinds[i] != right) {
      (kinds[i] == near ? near_ : far_).push_back(doubts[i]);
    }
  }
}

void Comparison::judge_far_doubts() {
  std::span<const Doubt> left = far_;
  for (size_t piece = left.empty() ? 0 : std::max(smallest_probe, judge_.affordable(probe_work));
       !left.empty() && !far_is_wrong_; piece *= 8) {
    piece = std::min({piece, left.size(), most_pending});
    const uint64_t wrong_before = findings_.wrong;
    judge(left.first(piece));
    left = left.subspan(piece);
    far_is_wrong_ = has_failed() && piece >= smallest_probe && 10 * (findings_.wrong - wrong_before) >= 9 * piece;
  }
  for (const Doubt& doubt : left) mark_wrong(doubt);
  far_.clear();
}

void Comparison::judge_near_doubts() {
  // If most values are in doubt, the kernel may be slightly wrong everywhere, which a few of them show.
  constexpr size_t few = 4096;
  size_t piece = 2 * near_.size() > findings_.compared && !has_failed() ? few : most_pending;
  for (size_t first = 0; first < near_.size(); first += std::exchange(piece, most_pending))
    judge(std::span(near_).subspan(first, std::min(piece, near_.size() - first)));
  near_.clear();
}

void Comparison::judge(std::span<const Doubt> doubts) {
  const std::vector<Ruling> rulings = judge_.rule(doubts, excused());
  size_t kept = 0;
  for (size_t i = 0; i < doubts.size(); ++i) {
    const Doubt& doubt = doubts[i];
    const Ruling& ruling = rulings[i];
    if (!ruling.passes) {
      mark_wrong(doubt);
      if (kept++ < rulings_kept) first_wrong_[doubt.value] = {doubt, ruling};
      continue;
    }
    if (std::isfinite(ruling.width)) findings_.largest_allowance = std::max(findings_.largest_allowance, ruling.width);
    const size_t lane = doubt.value % subject_.lanes();
    const bool is_other_integer =
        !subject_.reference.lanes[lane].is_real() && !allowance(lane).are_same(doubt.got, doubt.want);
    if (is_other_integer && !ruling.passes_in_chaos) {
      rounded_.set(doubt.value);
      ++findings_.rounded;
    } else if (ruling.passes_in_chaos || survey().is_too_wide(lane, allowance(lane).wanted(doubt.want), ruling.width)) {
      undecided_.add(doubt.value);
    }
  }
}

void Comparison::mark_wrong(const Doubt& doubt) {
  wrong_.set(doubt.value);
  ++findings_.wrong;
  findings_.fingerprint += mix(doubt.value, static_cast<uint64_t>(doubt.got));
}

void Comparison::summarise() {
  if (subject_.is_condition() || findings_.compared == 0) {
    findings_.undecided = undecided_.count_without(wrong_, rounded_);
    return;
  }
  const Survey& surveyed = survey();
  // The sample may have missed the largest values, but what passed was allowed.
  findings_.largest_allowance = std::max(
      {findings_.largest_allowance, surveyed.largest_allowance, findings_.wrong == 0 ? findings_.largest_error : 0});
  undecided_.add_surveyed(surveyed);
  // A value that passes early is not measured in full. If most that were are undecided, it is taken to be.
  const bool presumes = subject_.is_derived() && !surveyed.is_complete && surveyed.is_mostly_undecided();
  findings_.undecided =
      presumes ? findings_.compared - findings_.wrong - findings_.rounded : undecided_.count_without(wrong_, rounded_);
}

}  // namespace clrun
