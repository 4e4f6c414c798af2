#pragma once

#include "check/estimate/perturbation.hpp"
#include "check/estimate/reference_buffer.hpp"

namespace clrun {

/// Estimates how far right floats may be from a reference's. docs/how-tolerances-work.md has the rule.
class Estimator {
 public:
  /// The rounds that there are to take.
  static constexpr size_t rounds = 6;

  explicit Estimator(const BufferStarts& buffers);

  /// What is allowed before anything has been measured. Nothing if there are no floats. If `recorded` is
  /// set, the buffer began as that, and the values that are still so may be any garbage.
  [[nodiscard]] std::optional<Estimate> first_estimate(Contents& result, Contents* recorded, bool can_widen) const;

  /// The changes to the inputs for one round. Each is to be made in both directions.
  [[nodiscard]] std::array<Perturbation, 2> perturbations(size_t round) const;
  /// Widens the estimate of `result` by what a perturbation has made of it, in each direction.
  void widen(Estimate& estimate, Contents& result, const Perturbation& perturbation, const std::byte* up,
             const std::byte* down) const;

 private:
  // What work is done in, by the inputs and by all buffers.
  Scalar format_ = Scalar::f64, narrowest_ = Scalar::f64;
  // Of the inputs:
  double least_step_ = 0;  ///< That is not lost in storing them.
  double values_ = 1;
  double longest_row_ = 1;
  bool looks_chosen_ = true;
};

}  // namespace clrun
