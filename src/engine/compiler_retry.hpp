#pragma once

#include "engine/planned_case.hpp"

namespace clrun {

/// Asks whether a failed check is the compiler's doing, by running its case again without optimisation, and without
/// the job's fast-math options. Each try is a request of its own, so a crash in one cannot take the verdict with it.
class CompilerRetry {
 public:
  CompilerRetry(const PlannedCase& planned, Result failure);

  /// Whether there is anything to ask about a result.
  static bool suits(const PlannedCase& planned, const Result& result);

  /// Nothing once all has been asked.
  [[nodiscard]] std::optional<Request> next() const;
  void take(const CaseOutcome& again);
  /// The failure, with a note of what was found.
  Result finish() &&;

 private:
  struct Try {
    std::string flag;  ///< That repeats it.
    std::string without;
    Request request;
  };

  Result failure_;
  bool has_reference_kernel_;
  std::vector<Try> tries_;
  size_t taken_ = 0;
  Strings untried_;
  Strings notes_;
};

}  // namespace clrun
