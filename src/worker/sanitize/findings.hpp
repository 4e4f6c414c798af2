#pragma once

#include "worker/sanitize/copy_launch.hpp"

namespace clrun {

/// A fault in the user's terms.
struct SanitizerFinding {
  std::string kind;    ///< As "allow" has it, or "write", which cannot be allowed.
  std::string buffer;  ///< The job's that it is about, if any.
  std::string text;
  std::vector<SourcePlace> places;  ///< Its own, and any other that has a part in it.
  std::string role;                 ///< What that other is, as "with".

  /// A kernel that has such a fault may damage a device's memory, or hang it.
  [[nodiscard]] bool is_harmful() const {
    return kind == "read" || kind == "write" || kind == "misaligned" || kind == "barrier";
  }
};

/// The findings for the faults of one launch, but for those that only follow from another.
std::vector<SanitizerFinding> findings_for(std::vector<CopyFault> faults, const CheckedKernel& kernel,
                                           const std::map<size_t, BoundObject>& objects);

/// The loop in which an item ran out of fuel, in words; empty if none did.
std::string long_loop_among(const std::vector<CopyFault>& faults, const CheckedKernel& kernel);

}  // namespace clrun
