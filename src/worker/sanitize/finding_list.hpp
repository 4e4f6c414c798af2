#pragma once

#include <set>

#include "worker/sanitize/findings.hpp"

namespace clrun {

/// The findings of a case, one for each kind, buffer and set of lines, less those that its job allows.
class FindingList {
 public:
  explicit FindingList(const Job& job) : job_(job) {}

  /// `files` are those of the program. `when` tells the launch from others, if it needs that. Returns whether it
  /// counts.
  bool add(const SanitizerFinding& finding, const Strings& files, const std::string& when);

  /// Nothing if there are none.
  [[nodiscard]] std::optional<Error> failure() const;
  [[nodiscard]] size_t accepted() const { return accepted_.size(); }
  /// See CaseOutcome.
  [[nodiscard]] Strings allowances() const { return has_wild_write_ ? Strings() : allowances_; }

 private:
  [[nodiscard]] bool is_allowed(const SanitizerFinding& finding) const;

  const Job& job_;
  std::set<std::string> seen_;
  std::set<std::string> accepted_;
  std::vector<Finding> findings_;
  Strings allowances_;
  bool has_wild_write_ = false;
};

}  // namespace clrun
