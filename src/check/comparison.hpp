#pragma once

#include <optional>

#include "base/bitmap.hpp"
#include "check/acceptance.hpp"

namespace clrun {

/// What comparing every value of a claim found. Values are numbered position * lanes + lane.
struct alignas(64) Findings {  // Each thread fills its own, on its own cache line.
  uint64_t compared = 0;
  uint64_t wrong = 0;
  uint64_t unwritten = 0;
  double largest_error = 0;
  /// Over the wrong values, while they are all near misses.
  double largest_ulps = 0;
  double largest_relative = 0;
  uint64_t fingerprint = 0;

  void add(const Findings& other);
};

/// One value of a claim, looked at closely.
struct Sample {
  Number got, want;
  double low, high;
  bool passes;

  /// Whether `value` would have passed here.
  [[nodiscard]] bool accepts(const Number& value) const { return value.as_real() >= low && value.as_real() <= high; }
};

/// Compares the two sides of a claim at every position.
class Comparison {
 public:
  /// Beyond this many ulp, a miss is no longer near.
  static constexpr double near_ulps = 1 << 14;

  Comparison(Planner& planner, const Claim& claim, const Tolerance& tolerance);

  /// Stops soon after more than `enough` values have been found wrong.
  Findings run(uint64_t enough = UINT64_MAX);

  // After run():
  [[nodiscard]] const Bitmap& wrong() const { return wrong_; }
  Sample sample(size_t value);
  bool is_unwritten(size_t value);
  /// Whether a value would pass if all roundings in its sums erred the same way.
  bool passes_at_worst(size_t value);
  /// The values of any nodes at one position.
  std::vector<Cell> evaluate_at(size_t position, const Refs& nodes);

  [[nodiscard]] const Claim& claim() const { return claim_; }
  [[nodiscard]] Graph& graph() const { return planner_.graph; }
  [[nodiscard]] size_t lanes() const { return lanes_.size(); }
  [[nodiscard]] double blind_sum() const { return bounds_.blind_sum(); }
  [[nodiscard]] bool is_derived() const { return derived_; }

 private:
  Program compile_screen();
  Program& judge();
  void screen_block(const Block& block, std::span<uint8_t> doubts, Findings& findings, size_t& doubtful) const;
  void judge_block(const Block& block, Findings& findings);
  void judge_doubts(size_t first, std::span<const uint8_t> doubts, size_t doubtful, std::vector<Findings>& findings);
  [[nodiscard]] bool holds_poison(Cell got, Cell index, Cell leaf) const;
  void focus(size_t first, size_t count) const;

  Planner& planner_;
  const Claim& claim_;
  bool derived_;
  Bounds bounds_;
  std::vector<Acceptance> lanes_;
  std::optional<Program> judge_;
  Bitmap wrong_;
};

}  // namespace clrun
