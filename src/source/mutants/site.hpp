#pragma once

#include "source/mutants/code.hpp"
#include "source/mutants/fault.hpp"

namespace clrun {

/// An expression that is written out, where it stands.
struct FaultSite {
  const Code& code;
  const Code& parent;
  SourceFault::Use use;
  std::vector<SourceFault>& faults;

  SourceFault& add(std::string kind, const Stretch& change, std::string replacement) const;
  /// Replaces all of it by a text that may have operators.
  SourceFault& add_sum(std::string kind, const std::string& sum) const;
  /// The tokens between the two operands.
  [[nodiscard]] Stretch operator_tokens() const;
};

/// An expression's text, in parentheses if an operator beside it could tear it apart.
std::string as_operand(const Code& code);
/// Its text plus 1.
std::string one_more(const Code& code);
/// What would make a condition, or a limit on a value, matter.
std::string way_to_reach(const Code& code);

// The rules. Each adds the faults that suit a site, and none that plainly changes nothing.
void add_constant_fault(const FaultSite& site);
void add_operator_faults(const FaultSite& site);
/// Returns whether its arguments may have faults too.
bool add_call_faults(const FaultSite& site);

}  // namespace clrun
