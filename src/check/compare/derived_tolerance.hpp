#pragma once

#include "check/compare/value_pair.hpp"
#include "check/tolerance/reference.hpp"

namespace clrun {

/// What the runs so far have made of one value. Each run has an outcome, which is what its decisions alone would give,
/// and a deviation of its value from that.
struct RunStatistics {
  // The largest deviation in each kind of run.
  double noisy_deviation = 0;
  double rounding_deviation = 0;
  double range_deviation = 0;
  /// The sum of the squares of the deviations in runs::noisy, in units of `noisy_deviation`.
  double squares = 0;

  // Jumps are outcomes less the reference.
  double lowest_jump = 0;
  double highest_jump = 0;
  double rounding_jump = 0;   ///< The size of the largest in a rounding run.
  uint64_t outcome_bits = 0;  ///< A bit for each outcome, by a hash.
  Cell nearest_outcome = 0;   ///< To what the kernel gave.
};

/// What may pass for one value, and whether the kernel's does.
struct AcceptedRange {
  bool passes = false;
  /// Its runs jump or scatter, so further ones may well give something new.
  bool needs_further_runs = false;
  /// It is far off, and passes only because an iteration's runs are too.
  bool passes_in_chaos = false;
  double low = 0;
  double high = 0;
  /// The farthest from the reference that a value may be. For one that passes only as an overflow or an underflow
  /// would leave it, that is where it is.
  double width = 0;
  double rounding = 0;  ///< The part of that which is not owed to a jump.
};

/// Turns the runs of the values in one lane into what may pass. Further runs never take anything away, so a value that
/// passes needs no more. docs/how-tolerances-work.md has the rules.
class DerivedTolerance {
 public:
  DerivedTolerance(const Sides& sides, double least_tolerance, const Behaviour& behaviour)
      : sides_(sides), least_tolerance_(least_tolerance), behaviour_(behaviour) {}

  [[nodiscard]] RunStatistics before_any_run(const ValuePair& pair) const;
  void add_run(RunStatistics& statistics, const ValuePair& pair, RunKind kind, int run, Cell value, Cell outcome) const;
  /// `noisy_runs` is what the sum of the squares is divided by.
  [[nodiscard]] AcceptedRange rule(const RunStatistics& statistics, const ValuePair& pair, int noisy_runs) const;

  /// Whether two values are the same, NaN included, once `want` is stored.
  [[nodiscard]] bool are_same(Cell got, Cell want) const;
  /// |got - want|; infinite if they differ and one is not finite.
  [[nodiscard]] double distance(Cell got, Cell want) const;
  [[nodiscard]] double wanted(Cell want) const { return Number{want_type(), want}.as_real(); }
  /// What an error at this value is held against: its own size, or that of a typical one if that is more.
  [[nodiscard]] double scale(Cell want) const;

  /// The size of a typical wanted value.
  double typical = 0;

 private:
  /// How far jumps may take a value from the reference.
  struct Reach {
    double below;
    double above;
    bool is_filled;  ///< All of it passes, and not only the outcomes that were met.
  };

  [[nodiscard]] Scalar want_type() const { return sides_.is_real() ? Scalar::f64 : sides_.want_type; }
  [[nodiscard]] double jump_to(Cell outcome, Cell want) const;
  void add_outcome(RunStatistics& statistics, const ValuePair& pair, RunKind kind, Cell outcome) const;
  [[nodiscard]] bool is_chaotic(double deviation, Cell want) const;
  [[nodiscard]] double rounding_tolerance(const RunStatistics& statistics, Cell want, int noisy_runs) const;
  [[nodiscard]] Reach reach_of_jumps(const RunStatistics& statistics, Cell want) const;
  [[nodiscard]] std::pair<double, double> as_stored(double low, double high) const;
  [[nodiscard]] bool may_be_stored_as(double got, double low, double high) const;
  [[nodiscard]] AcceptedRange rule_on_integer(const RunStatistics& statistics, const ValuePair& pair,
                                              const Reach& reach) const;
  [[nodiscard]] AcceptedRange rule_on_real(const RunStatistics& statistics, const ValuePair& pair, const Reach& reach,
                                           double rounding) const;
  [[nodiscard]] AcceptedRange rule_on_nan_or_infinity(const RunStatistics& statistics, const ValuePair& pair) const;

  Sides sides_;
  double least_tolerance_;
  Behaviour behaviour_;
};

}  // namespace clrun
