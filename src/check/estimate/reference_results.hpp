#pragma once

#include <functional>
#include <map>

#include "check/estimate/estimator.hpp"
#include "core/protocol/case_outcome.hpp"

namespace clrun {

/// The buffers that a reference has given, with tolerances that are estimated from how it behaves.
class ReferenceResults {
 public:
  /// `again` is from a run with the second marker, if any output needs one. A reference that `computes` gives other
  /// results for other inputs; a file does not.
  ReferenceResults(const BufferStarts& starts, const ReferenceOutputs& outputs, const ReferenceOutputs& again,
                   bool computes);

  [[nodiscard]] bool empty() const { return buffers_.empty(); }
  /// Null if it has not given or changed that buffer.
  [[nodiscard]] const ReferenceBuffer* find(const std::string& name) const;

  /// What settling a check may ask of its case.
  struct Trial {
    BufferStarts starts;
    /// It may ask the copy in double only if it is told to.
    std::function<CheckResult(bool in_double)> check;
    /// What the kernels have left in a buffer.
    std::function<ContentsPtr(const std::string& name)> result;
    /// Runs the reference on changed inputs. Nothing if it fails on those, which it need not cope with.
    std::function<std::optional<ReferenceOutputs>(const Perturbation&)> run_perturbed;
  };

  /// Makes a check that reads these. A failure within an estimate stands only once that has been widened as far as
  /// the reference's own behaviour justifies, and a pass only if the values are not ones that must be exact. Each check
  /// starts from the first estimate, so its result does not depend on those before it.
  CheckResult settle(const Trial& trial);

 private:
  /// By buffer.
  using Estimates = std::map<std::string, std::optional<Estimate>>;

  CheckResult check_with(const Estimates& estimates, const Trial& trial, bool in_double);
  CheckResult widen_until_settled(const Trial& trial);
  void take_round(const Trial& trial);
  [[nodiscard]] bool only_moves_values(const std::string& name, const Trial& trial) const;

  Estimator estimator_;
  bool computes_;
  std::map<std::string, ReferenceBuffer> buffers_;
  std::vector<Estimates> rounds_;  ///< The first estimates, and those after each round of perturbations so far.
};

}  // namespace clrun
