#pragma once

#include "check/compare/doubt.hpp"
#include "check/compare/subject.hpp"

namespace clrun {

/// What the sieve found in some positions.
struct Sifted {
  uint64_t compared = 0;
  double largest_error = 0;
  /// In rising order.
  std::vector<Doubt> doubts;
  std::vector<Doubt> unwritten;
};

/// The one program that sees every position of a claim. It meets the faults, and passes most values at a glance.
class Sieve {
 public:
  explicit Sieve(const Subject& subject);

  /// How many positions to take at a time, so that little of the target is in host memory at once.
  [[nodiscard]] size_t batch() const;
  Sifted run(size_t first, size_t count);
  /// A rough count of the operations for one position.
  [[nodiscard]] double cost() const { return interpreter_.cost(); }

 private:
  void look_closer(const Block& block, Sifted& found) const;

  const Claim& claim_;
  Interpreter interpreter_;
};

}  // namespace clrun
