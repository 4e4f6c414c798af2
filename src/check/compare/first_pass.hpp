#pragma once

#include "check/compare/floors.hpp"
#include "check/compare/prepared_check.hpp"
#include "check/compare/value_pair.hpp"

namespace clrun {

/// What the first pass found in some positions.
struct FirstPassResult {
  uint64_t compared = 0;
  double largest_error = 0;
  /// In rising order.
  std::vector<ValuePair> pairs;
  std::vector<ValuePair> unwritten;
};

/// Makes a table of the sides of a claim, if they are costly.
void precompute_sides(const PreparedCheck& subject, const std::vector<Floor>& floors);

/// The one program that sees every position of a claim. It meets the faults, and passes most values at a glance.
class FirstPass {
 public:
  explicit FirstPass(const PreparedCheck& subject);

  /// How many positions to take at a time, so that little of the target is in host memory at once.
  [[nodiscard]] size_t batch() const;
  FirstPassResult run(size_t first, size_t count);
  /// A rough count of the operations for one position.
  [[nodiscard]] double cost() const { return interpreter_.cost(); }

 private:
  void look_closer(const Block& block, FirstPassResult& found) const;

  const Claim& claim_;
  Interpreter interpreter_;
};

}  // namespace clrun
