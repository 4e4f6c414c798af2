#pragma once

#include "check/compare/preparation.hpp"
#include "check/wide/copy_in_double.hpp"
#include "check/wide/scales.hpp"

namespace clrun::wide {

/// A check that has been made in float, and the means to make it again in double.
class Inquiry {
 public:
  /// `in_float` has run.
  Inquiry(const Check& made, const Scope& scope, Comparison& in_float, const Findings& found, CopyInDouble& its_copy,
          BackEnds* back_ends);

  /// The check in the plain run in double.
  Preparation& in_double();
  /// Some values of that run as another has them.
  Values varied(Variation variation, const Values& values);
  /// The same check with the tolerances that it would have for a kernel in double.
  std::unique_ptr<Preparation> for_doubles();
  /// Some of the wrong values, or after a pass the sample.
  [[nodiscard]] Values telling_values() const;
  /// For some values in float, how far rounding has moved each.
  std::vector<double> rounding_of(const Values& in_float);

  [[nodiscard]] const Sides& sides_of(const Value& value) const {
    return subject.reference.lanes[value.number % subject.lanes()];
  }
  /// What the rounding of a value is measured by.
  [[nodiscard]] double size_of(const Value& value) const;
  /// The most that rounding may cost a value that is beyond its tolerance.
  [[nodiscard]] double most_lost(const Value& value) const;
  [[nodiscard]] size_t outliers() const {
    return static_cast<size_t>(subject.outliers * static_cast<double>(findings.compared));
  }

  const Check& check;
  Comparison& comparison;
  const PreparedCheck& subject;
  const Findings& findings;
  CopyInDouble& copy;
  const bool has_passed;
  const bool has_reference;  ///< That is no expression.
  const Scales scales;
  CopyTraits traits;  ///< Known only once the copy is asked.

 private:
  BackEnds* back_ends_;
  std::unique_ptr<Preparation> in_double_;
};

}  // namespace clrun::wide
