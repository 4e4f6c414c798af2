#include "check/diagnose/diagnose.hpp"

#include <algorithm>
#include <cmath>

#include "check/compare/inspect.hpp"

namespace clrun {
namespace {

constexpr size_t most_samples = 48;

WrongValues samples_of(Failure& failure) {
  const Bitmap& wrong = failure.wrong;
  const size_t stride = failure.findings.wrong <= most_samples ? 1 : (wrong.size() / most_samples) | 1U;
  WrongValues samples;
  for (size_t value = wrong.next(0); value < wrong.size(); value = wrong.next(value + stride)) {
    if (failure.findings.unwritten == 0 || !failure.is_unwritten(value))
      samples.emplace_back(value, failure.sample(value));
  }
  return samples;
}

std::string left_unchanged(const Claim& claim, const Scope& scope) {
  if (!claim.target || !claim.target->contents->is_result) return "";
  Contents& after = *claim.target->contents;
  const ContentsPtr before = scope.contents(after.name, Moment::before);
  if (!before || before.get() == &after || first_change(*before, after)) return "";
  return fmt::format("{} is unchanged: check the bounds test, the global size and the order of the arguments",
                     after.name);
}

std::string all_zeros(const Failure& failure, const WrongValues& samples) {
  const auto is_zero = [](const auto& entry) { return entry.second.got.as_real() == 0; };
  return failure.findings.wrong >= 4 && 10 * failure.findings.wrong >= 9 * failure.findings.compared &&
                 failure.findings.unwritten == 0 && std::ranges::all_of(samples, is_zero)
             ? "the result is all zeros: look for a factor, a count or a size that is 0, or an integer division"
             : "";
}

std::string all_nan(const WrongValues& samples) {
  const auto is_nan = [](const auto& entry) { return std::isnan(entry.second.got.as_real()); };
  return !samples.empty() && std::ranges::all_of(samples, is_nan)
             ? "the wrong values are NaN: look for a read just outside a buffer, where the guard zones hold NaN, or "
               "for 0 / 0, inf - inf or an argument that a function cannot take"
             : "";
}

}  // namespace

Shape extents_of(const Claim& claim) {
  const bool whole_target = claim.streams && claim.target->contents->layout.count() == claim.space.size();
  return whole_target ? claim.target->contents->layout.shape() : claim.space.shape();
}

std::string diagnose(Failure& failure, const Circumstances& circumstances) {
  if (failure.findings.unwritten == failure.findings.compared)
    return "nothing was written: check the global size, the bounds test and the order of the arguments";
  const auto places = [&] { return diagnose_places(failure, circumstances.items); };
  if (failure.claim.right.empty()) return places();
  const WrongValues samples = samples_of(failure);
  // What the values are says more than where they are: a shifted result is also wrong everywhere but at its edge. But
  // rounding keeps to no place.
  const std::initializer_list<std::function<std::string()>> patterns{
      [&] { return left_unchanged(failure.claim, circumstances.scope); }, [&] { return all_zeros(failure, samples); },
      [&] { return diagnose_values(failure, samples); },
      [&] {
        const std::string term = circumstances.repeats ? "" : diagnose_terms(failure, samples);
        const std::string place = places();
        return term.empty() || place.empty() ? term + place : place + "; there " + term;
      }};
  for (const auto& pattern : patterns) {
    if (std::string found = pattern(); !found.empty()) return found;
  }
  return "";
}

std::string guess_at(Failure& failure) {
  if (failure.claim.right.empty()) return "";
  const WrongValues samples = samples_of(failure);
  const std::string near_miss = diagnose_near_miss(failure, samples);
  return near_miss.empty() ? all_nan(samples) : near_miss;
}

}  // namespace clrun
