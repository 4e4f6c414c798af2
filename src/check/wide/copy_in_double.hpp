#pragma once

#include "expr/lower/scope.hpp"

namespace clrun {

/// How a run in double is disturbed, to see which results depend on that.
struct Variation {
  enum class Kind : uint8_t {
    none,
    rounded_constants,  ///< Literals and arguments are rounded as the kernel has them.
    moved_constants,    ///< The long ones, and the tables that only the kernel reads, move by an ulp.
    double_noise,       ///< Each inexact result moves by far more than a double rounds.
    float_noise,        ///< By `units` of the format that the kernel computes it in.
    rounded_sites,      ///< The operations from `first` up to `end` round as they do in the kernel.
    moved_data,         ///< All inputs move in their fourth digit, for the reference too.
    nudged_data,        ///< The same by less than a float can show, if the reference takes doubles.
    scaled_data,        ///< All inputs shrink by a hundredth.
    level_data,         ///< Each input has one value throughout.
    tiled_data,         ///< Each input repeats a few values.
  };

  Kind kind = Kind::none;
  /// Chooses what goes up. An odd one does the opposite of the even one before it.
  int salt = 0;
  int units = 0;
  int first = 0, end = 0;
  Scalar widest = Scalar::f64;  ///< Of those, the ones in a wider format do not.
  Strings exact_inputs = {};    ///< The buffers that are no such tables.

  auto operator<=>(const Variation&) const = default;  // NOLINT(*-use-nullptr): clang-tidy 14 misreads this
};

/// What is known of the kernels that a case has launched, and of its reference if that is no expression.
struct CopyTraits {
  enum class Reference : uint8_t {
    exact,     ///< An expression, or kernels that are run in double too.
    testable,  ///< A run on moved data tells whether it rounds.
    rounded,
  };

  Scalar narrowest = Scalar::f64;  ///< That the kernels round to.
  size_t long_constants = 0;
  bool calls_functions = false;
  bool has_jumps = false;
  bool has_rough_functions = false;  ///< By their names, or under fast math.
  bool has_fractions = false;        ///< Otherwise their floats come from integers alone.
  bool compares_reals = false;
  std::string roughness;  ///< Why the copy may be no more accurate than a float; empty if it is.
  uint64_t launches = 0;
  Reference reference = Reference::exact;
  bool reference_has_doubles = true;  ///< It is given its floats as those.
  bool reference_has_jumps = false;   ///< Known only of kernels, once they have run in double.
  bool reference_may_round = false;   ///< Also in what does not depend on the data, such as a table.
};

/// The steps of a case so far, taken again with double in place of float and half. Where that cannot be done, each
/// function throws an Error that says why.
class CopyInDouble {
 public:
  CopyInDouble() = default;
  CopyInDouble(const CopyInDouble&) = delete;
  CopyInDouble& operator=(const CopyInDouble&) = delete;
  virtual ~CopyInDouble() = default;

  /// This runs nothing. What it says of the reference may get worse with the first scope().
  virtual CopyTraits traits() = 0;
  /// What the names of a check mean in such a run. Unless that is the plain one, it holds only until the next call.
  virtual Scope scope(const Variation& variation) = 0;
  /// How many operations a variation can round.
  virtual int sites() = 0;
  /// "blur.cl:5:12: s += x[i];"
  virtual std::string site(int number) = 0;
};

}  // namespace clrun
