#pragma once

#include "check/allowance/reference.hpp"

namespace clrun {

/// One value of a claim, with its two sides. Values are numbered position * lanes + lane.
struct Doubt {
  size_t value = 0;
  Cell got = 0;
  Cell want = 0;
};

/// What the runs so far have made of one value.
struct Spread {
  // How far rounding moved it from the run's own outcome.
  double widest = 0;   ///< In any noisy run.
  double squares = 0;  ///< The sum of the squares of that, in units of `widest`, over the runs that set the allowance.
  double lean = 0;     ///< In any rounding run.
  double stray = 0;    ///< In any range run.

  // The outcomes, as distances from the reference.
  double lowest = 0;
  double highest = 0;
  double leaning_outcome = 0;  ///< The farthest in a rounding run.
  uint64_t seen = 0;           ///< A bit for each, by a hash.
  Cell nearest = 0;            ///< The one that is nearest to what the kernel gave.
};

/// What may pass for one value, and whether the kernel's does.
struct Ruling {
  bool passes = false;
  /// Its runs scatter so that further ones may well give something new.
  bool parts_ways = false;
  double low = 0;
  double high = 0;
  /// The farthest from the reference that a value may be. For one that passes only as an overflow or an underflow
  /// would leave it, that is where it is.
  double width = 0;
  double rounding = 0;  ///< The part of that which is not owed to a jump.
};

/// Turns the runs of the values in one lane into what may pass. Further runs never take anything away, so a value that
/// passes needs no more. docs/tolerances.md has the rules.
class Gauge {
 public:
  Gauge(const Sides& sides, double least_allowance, const Behaviour& behaviour)
      : sides_(sides), least_(least_allowance), behaviour_(behaviour) {}

  /// The spread before any run.
  [[nodiscard]] Spread start(const Doubt& doubt) const;
  void add(Spread& spread, const Doubt& doubt, const RunSet& set, Cell value, Cell outcome) const;
  /// `noisy_runs` is what the sum of the squares is divided by.
  [[nodiscard]] Ruling rule(const Spread& spread, const Doubt& doubt, int noisy_runs) const;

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
  [[nodiscard]] Scalar want_type() const { return sides_.is_real() ? Scalar::f64 : sides_.want_type; }
  [[nodiscard]] double offset(Cell outcome, Cell want) const;
  [[nodiscard]] std::pair<double, double> stored(double low, double high) const;
  [[nodiscard]] bool is_chaotic(double deviation, Cell want) const;
  [[nodiscard]] Ruling rule_on_special(const Spread& spread, const Doubt& doubt) const;

  Sides sides_;
  double least_;
  Behaviour behaviour_;
};

}  // namespace clrun
