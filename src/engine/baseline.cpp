#include "engine/baseline.hpp"

#include <algorithm>
#include <cstdlib>
#include <optional>

#include "core/base/files.hpp"
#include "report/formats.hpp"

namespace clrun {
namespace {

/// A busy machine can slow one measurement down, but seldom so many in a row.
constexpr int measurements_to_accuse = 4;
/// How far the fastest samples of unchanged code may lie apart on a shared machine, with room to spare.
constexpr double spread_of_minima = 1.4;
/// Device timers tick in microseconds, and starting a kernel varies by a few.
constexpr double least_difference = 3e-6;

/// Nothing for the value of a text param.
std::optional<double> number_in(const std::string& value) {
  char* end = nullptr;
  const double number = std::strtod(value.c_str(), &end);
  return !value.empty() && *end == '\0' ? std::optional(number) : std::nullopt;
}

bool same_settings(const Settings& a, const Settings& b) {
  return std::ranges::equal(a, b, [](const Setting& x, const Setting& y) {
    return x.name == y.name && (x.value == y.value || (number_in(x.value) && number_in(x.value) == number_in(y.value)));
  });
}

/// A baseline may have been made from another folder, so a path may also be the end of the other.
bool same_job(const std::string& a, const std::string& b) {
  const auto ends_in = [](const std::string& longer, const std::string& shorter) {
    return longer.ends_with("/" + path_from("", shorter));
  };
  return a == b || same_file(a, b) || ends_in(a, b) || ends_in(b, a);
}

}  // namespace

bool is_slower(const Timing& now, const Timing& then, double threshold) {
  // Noise only ever adds time, so a real slowdown also shows in the fastest samples.
  const auto exceeds = [&](double Timing::*which) {
    return now.*which > then.*which * (1 + threshold) + least_difference;
  };
  const bool median_shows_it =
      exceeds(&Timing::median) && now.median - then.median > then.upper_quartile - then.lower_quartile;
  // A baseline from a busy spell has a slow median, but its fastest sample still tells.
  const bool minimum_shows_it = now.minimum > then.minimum * (1 + threshold) * spread_of_minima + least_difference;
  return exceeds(&Timing::minimum) && (median_shows_it || minimum_shows_it);
}

Baseline::Baseline(const std::string& path, double threshold)
    : path_(path), earlier_(read_report(path)), threshold_(threshold) {}

const Result* Baseline::counterpart(Result& result) const {
  // A case is known by what sets it apart from its job, so that a job whose own params have changed is still compared.
  const Result* best = nullptr;
  const auto merit = [&](const Result& then) {
    return std::tuple(then.device == result.device, then.host == result.host, same_settings(then.params, result.params),
                      then.job == result.job);
  };
  for (const Result& then : earlier_.results) {
    const bool same_case = same_job(then.job, result.job) &&
                           (same_settings(then.params, result.params) || same_settings(then.varied, result.varied));
    if (same_case && then.bench.timing.samples > 0 && (best == nullptr || merit(then) > merit(*best))) best = &then;
  }
  if (best != nullptr && best->device == result.device) return best;
  result.bench.comparison =
      best == nullptr ? fmt::format("not compared: the baseline {} has no timing of this case", path_)
                      : fmt::format("not compared: the baseline {} is from another device, {}", path_, best->device);
  return nullptr;
}

bool Baseline::wants_another_measurement(Result& result) {
  const Result* then =
      result.status == Status::passed && result.bench.timing.samples > 0 ? counterpart(result) : nullptr;
  if (then == nullptr) return false;
  const double before = then->bench.timing.median;
  const bool slower = is_slower(result.bench.timing, then->bench.timing, threshold_);
  if (slower && ++slow_measurements_[result.number] < measurements_to_accuse) return true;

  const double change = result.bench.timing.median / before - 1;
  result.bench.comparison = fmt::format("{:+.1f}% against {}{}", 100 * change, seconds_text(before),
                                        !slower && change > threshold_ ? ", within the noise" : "");
  if (slower) {
    result.bench.slowdown =
        fmt::format("slower than the baseline in {} measurements: {} against {}, {:+.0f}% where {:g}% is allowed",
                    measurements_to_accuse, seconds_text(result.bench.timing.median), seconds_text(before),
                    100 * change, 100 * threshold_);
  }
  return false;
}

}  // namespace clrun
