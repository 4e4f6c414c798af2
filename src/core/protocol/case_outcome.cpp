#include "core/protocol/case_outcome.hpp"

#include <algorithm>

namespace clrun {

void CaseOutcome::end_with(const Error& error) {
  status = error.status();
  message = error.what();
  findings = error.findings();
}

std::string CheckResult::first_wrong() const {
  if (passed || mismatches.empty()) return "";
  Strings named{mismatches[0].element};
  for (const std::string& input : mismatches[0].inputs) named.push_back(input.substr(0, input.find(" = ")));
  for (const std::string& subject : subjects) {
    for (const std::string& element : named) {
      if (element.starts_with(subject + "[")) return element;
    }
  }
  return "";
}

void CheckResult::excuse() {
  passed = true;
  wrong = unwritten = 0;
  largest_tolerance = std::max(largest_tolerance, largest_error);
  mismatches.clear();
  diagnosis.clear();
  map.clear();
  notes.clear();
}

void CheckResult::add(const CheckResult& other) {
  // A time at which it compared nothing says nothing.
  if (compared == 0) {
    weakness = other.weakness;
    idle_inputs = other.idle_inputs;
    untaken = other.untaken;
  } else if (other.compared > 0) {
    if (other.weakness.empty()) weakness.clear();
    std::erase_if(idle_inputs, [&](const std::string& name) { return !contains(other.idle_inputs, name); });
    std::erase_if(untaken, [&](const std::string& branch) { return !contains(other.untaken, branch); });
  }
  for (const auto names : {&CheckResult::outputs, &CheckResult::inputs}) {
    std::ranges::copy_if(other.*names, std::back_inserter(this->*names),
                         [&](const std::string& name) { return !contains(this->*names, name); });
  }
  if (warnings.empty()) warnings = other.warnings;
  if (checked_on.empty() || other.checked_on == "device") checked_on = other.checked_on;
  if (in_double.empty() && passed) in_double = other.in_double;
  estimated |= other.estimated;
  may_be_weak &= other.may_be_weak;
  compared += other.compared;
  wrong += other.wrong;
  unwritten += other.unwritten;
  undecided += other.undecided;
  rounded += other.rounded;
  largest_error = std::max(largest_error, other.largest_error);
  largest_tolerance = std::max(largest_tolerance, other.largest_tolerance);
}

std::string resources_text(const Resources& resources) {
  Strings parts;
  if (resources.registers > 0) parts.push_back(counted(resources.registers, "register"));
  for (const auto& [bytes, kind] : {std::pair{resources.spilled_bytes, "spilled"},
                                    {resources.private_bytes, "private"},
                                    {resources.local_bytes, "local"}}) {
    if (bytes > 0) parts.push_back(fmt::format("{} {}", bytes_text(bytes), kind));
  }
  return join(parts);
}

}  // namespace clrun
