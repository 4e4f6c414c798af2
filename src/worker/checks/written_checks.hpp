#pragma once

#include "check/diagnose/work_items.hpp"
#include "check/tolerance/math_rules.hpp"
#include "worker/checks/check_plan.hpp"
#include "worker/checks/coverage.hpp"
#include "worker/checks/double_runs.hpp"
#include "worker/reference/external_reference.hpp"

namespace clrun {

/// Makes the checks of one run of a case, and gathers what they leave open.
class WrittenChecks {
 public:
  WrittenChecks(const Setup& setup, const CheckPlan& plan, Execution& execution);

  /// Before any launch, computes what is costly about a check at the end of the job.
  void prepare(const Check& check, Scope scope);

  /// `before` is the member of a Buffer that gives its before contents here. False if any check fails.
  bool check(const std::vector<Check>& checks, const Scope& scope, ContentsPtr Buffer::*before);

  /// Makes a check of all of one buffer against a reference, in a scope that has both. It is not yet recorded.
  CheckResult make_whole(const Check& check, const Scope& scope, CaseReference& reference, Lens& lens);
  void record(const Check& check, CheckResult result);

  /// What the copy in double leaves in a buffer. Null if there is no such copy.
  ContentsPtr result_in_double(const Buffer& buffer, const Scope& scope);

  [[nodiscard]] ReferenceInput input() const { return {setup_, buffers_, launcher_}; }
  /// Whether any check so far has read what kernels left in a buffer.
  [[nodiscard]] bool has_checked(const Buffer& buffer) const { return contains(checked_, buffer.name); }
  /// Whether one that reads the reference has.
  [[nodiscard]] bool has_compared(const Buffer& buffer) const { return contains(compared_, buffer.name); }
  /// Whether any that reads the reference has failed.
  [[nodiscard]] bool differs_from_reference() const;
  /// Under --against, whether they say from the inputs what each of its values is to be.
  [[nodiscard]] bool pins(Buffer& buffer);

  /// After a run whose checks passed: lists those that were never reached, and inspects every buffer.
  void conclude();

  /// Whether every check so far would also hold had no kernel run.
  [[nodiscard]] bool is_vacuous() const { return !needs_kernel_; }

  WorkItems items;
  std::vector<CheckResult> results;
  std::vector<Finding> gaps;  ///< See CaseOutcome.

 private:
  using Covered = std::map<const Buffer*, std::shared_ptr<Bitmap>>;

  /// The current contents, which record in `coverage` which results are checked.
  ContentsPtr with_coverage(Buffer& buffer, Covered& coverage);
  void inspect_rest(CheckResult& result, const Covered& coverage, ContentsPtr Buffer::*before);
  void note_use(const Check& check, const CheckResult& result, const Strings& read, bool is_at_end);
  CheckResult make(const Check& check, const Scope& scope, ContentsPtr Buffer::*before, CaseReference* reference,
                   Lens& lens);
  void find_gaps(Buffer& buffer);
  void mark_self_references();
  /// The buffer that a check assigns to, if that had contents and no result bears on what is wanted.
  Buffer* updated_by(const Check& check);
  /// Whether that buffer is so far from those contents that the check, which may be costly, need not be tried on them.
  bool has_moved_far(const Check& check, const CheckResult& result, const Covered& coverage);
  bool holds_without_kernel(const Check& check, Scope scope, ContentsPtr Buffer::*before, Lens& lens);
  /// Whether a check would also hold had nothing been written to a result that it names, as in a branch never taken.
  bool only_names(const Check& check, Scope scope, Buffer& buffer);

  const Setup& setup_;
  const CheckPlan& plan_;
  Buffers& buffers_;
  Launcher& launcher_;
  MathRules math_;
  DoubleRuns in_double_;
  Lens no_lens_;
  std::map<const Check*, uint64_t> times_made_;
  std::map<const Check*, bool> prepared_;  ///< Whether an earlier case had done that already.
  std::map<const Check*, size_t> entries_;
  Coverage coverage_;
  Strings exempt_from_coverage_;
  Strings checked_, compared_;
  std::vector<FilePlace> reading_reference_;  ///< Of the checks that do.
  // The buffers of checks that are not weak.
  Strings assigned_, compared_whole_;
  bool needs_kernel_ = false;
};

}  // namespace clrun
