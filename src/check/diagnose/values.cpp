#include <algorithm>
#include <set>

#include "check/diagnose/diagnose.hpp"

namespace clrun {
namespace {

/// A pattern needs this many distinct values behind it, so that it is not a coincidence.
constexpr size_t least_evidence = 5;
constexpr int64_t widest_shift = 64;

class Evidence {
 public:
  Evidence(Failure& failure, const WrongValues& samples)
      : failure_(failure), findings_(failure.findings), extents_(extents_of(failure.claim)), samples_(samples) {}

  std::string overflow() {
    const auto wraps = [](const auto& entry) {
      const Sample& sample = entry.second;
      if (is_float(sample.got.type)) return std::isinf(sample.got.as_real()) && std::isfinite(sample.want.as_real());
      const Scalar narrow = std::min(sample.got.type, Scalar::u32);
      return sample.got.cell != sample.want.cell && wrap(sample.got.cell, narrow) == wrap(sample.want.cell, narrow);
    };
    if (samples_.empty() || !std::ranges::all_of(samples_, wraps)) return "";
    return is_float(samples_[0].second.got.type) ? "overflow or a division by zero: every wrong value is infinite"
                                                 : "integer overflow: the wrong values have the right low bits";
  }

  std::string moved() {
    if (!has_variety() || 2 * findings_.wrong < findings_.compared) return "";
    if (extents_.size() == 2 && std::min(extents_[0], extents_[1]) > 1) {
      const auto rows = static_cast<int64_t>(extents_[0]);
      const auto columns = static_cast<int64_t>(extents_[1]);
      if (comes_from([&](int64_t at) { return at % rows * columns + at / rows; }) ||
          comes_from([&](int64_t at) { return at % columns * rows + at / columns; })) {
        return "the result is transposed: swap the row and the column in an index, or check against the transpose";
      }
      for (const int64_t by : {1, -1, 2, -2}) {
        if (comes_from([&](int64_t at) { return at + by * columns; })) return shift_text(by, "row");
      }
    }
    for (int64_t distance = 1; distance <= widest_shift; ++distance) {
      for (const int64_t by : {distance, -distance}) {
        if (comes_from([&](int64_t at) { return at + by; })) return shift_text(by, "element");
      }
    }
    return comes_from([&](int64_t at) { return size() - 1 - at; }) ? "the result is in reverse order" : "";
  }

  std::string rescaled() {
    if (!has_variety()) return "";
    // The largest reference gives the most precise factor, and the smallest the most precise offset.
    const auto [smallest, largest] =
        std::ranges::minmax(samples_, {}, [](const auto& entry) { return std::fabs(entry.second.want.as_real()); });
    const double factor = largest.second.got.as_real() / largest.second.want.as_real();
    const double offset = smallest.second.got.as_real() - smallest.second.want.as_real();
    const double noise = std::fabs(factor - 1) / 50;
    if (fits([&](double want) { return want * factor; },
             [&](double want) { return std::fabs(want) * std::min(noise, 1e-5); })) {
      const std::string times = std::fabs(factor - 1) < 1e-4
                                    ? fmt::format("1 {:c} {:.3g}", factor < 1 ? '-' : '+', std::fabs(factor - 1))
                                    : fmt::format("{:.6g}", factor);
      return fmt::format("the wrong values are scaled by a constant: {} times what is wanted", times);
    }
    if (fits([&](double want) { return want + offset; }, [&](double /*want*/) { return std::fabs(offset) * 1e-3; })) {
      return fmt::format("the wrong values are off by a constant: {:+.6g}", offset);
    }
    return "";
  }

 private:
  [[nodiscard]] int64_t size() const { return static_cast<int64_t>(failure_.claim.space.size()); }

  [[nodiscard]] bool has_variety() const {
    std::set<Cell> distinct;
    for (const auto& [value, sample] : samples_) distinct.insert(sample.got.cell);
    return distinct.size() >= least_evidence;
  }

  static std::string shift_text(int64_t by, std::string_view unit) {
    return fmt::format("the result is shifted by {}, a shift towards the {}",
                       counted(static_cast<uint64_t>(std::abs(by)), unit), by > 0 ? "start" : "end");
  }

  /// Whether the samples hold what is wanted at another position. A few, at an edge, may not.
  template <class Source>
  bool comes_from(const Source& source) {
    size_t misses = 0;
    const size_t lanes = failure_.lanes();
    for (const auto& [value, sample] : samples_) {
      const int64_t from = source(static_cast<int64_t>(value / lanes));
      const bool matches =
          from >= 0 && from < size() &&
          failure_.sample(static_cast<size_t>(from) * lanes + value % lanes).accepts(sample.got.as_real());
      if (!matches && ++misses > (samples_.size() + 3) / 8) return false;
    }
    return true;
  }

  /// Whether every sample is what `model` makes of the reference, and clearly not the reference with a little noise.
  template <class Model, class Slack>
  [[nodiscard]] bool fits(const Model& model, const Slack& slack) const {
    size_t clear = 0;
    for (const auto& [value, sample] : samples_) {
      const double want = sample.want.as_real();
      const double allowed =
          std::fabs(model(sample.high) - model(sample.low)) / 2 + (is_float(sample.got.type) ? slack(want) : 1e-6);
      if (!(std::fabs(sample.got.as_real() - model(want)) <= allowed)) return false;
      clear += std::fabs(model(want) - want) > 8 * allowed ? 1U : 0U;
    }
    return 2 * clear > samples_.size();
  }

  Failure& failure_;
  const Findings& findings_;
  Shape extents_;
  const WrongValues& samples_;
};

}  // namespace

std::string diagnose_values(Failure& failure, const WrongValues& samples) {
  Evidence evidence(failure, samples);
  for (const auto pattern : {&Evidence::overflow, &Evidence::moved, &Evidence::rescaled}) {
    if (std::string found = (evidence.*pattern)(); !found.empty()) return found;
  }
  return "";
}

}  // namespace clrun
