#pragma once

#include <set>

#include "check/diagnose/reference_reads.hpp"
#include "job/explain_target.hpp"
#include "worker/explain/compare_reads.hpp"

namespace clrun {

/// An element that is to be explained, as the judged run has left it.
struct SubjectElement {
  std::string name;  ///< "y[17, 3]"
  Layout layout;
  Spot spot;
  std::string value;
  bool has_run = true;  ///< If not, the sanitizer has kept the last launch from the device, and `value` means nothing.
  bool is_unwritten = false;  ///< It still holds its poison.
  bool is_from_host = false;  ///< No launch has had its buffer for writing since the host filled it.
  bool is_in_image = false;
  std::optional<ReferenceReads> reference;
};

/// What one --explain asks about. With no element, it is a work-item or a local array.
struct Subject {
  ExplainTarget target;
  std::optional<SubjectElement> element;
  std::optional<std::string> refusal = {};  ///< See CaseOutcome::unanswered.
};

/// Gathers from the judged run of a case what the explanations need.
class Subjects {
 public:
  Subjects(const Setup& setup, const Strings& targets);

  /// `follows_launches` is for a check among the steps.
  void note_check(const Check& check, const Scope& scope, const MathRules& math, const CheckResult& result,
                  bool follows_launches);
  void note_results(Buffers& buffers, bool has_run);

  std::vector<Subject> all;
  Layouts layouts;

 private:
  /// A buffer alone stands for its first wrong element, or else for its first.
  [[nodiscard]] Box box_for(const Subject& subject, const Layout& layout) const;

  void note_result(Subject& subject, Buffers& buffers, bool has_run);

  const Setup& setup_;
  std::map<std::string, std::string> first_wrong_;  ///< By buffer.
  std::map<const Subject*, ReferenceReads> references_;
  std::set<const Subject*> failed_;
};

}  // namespace clrun
