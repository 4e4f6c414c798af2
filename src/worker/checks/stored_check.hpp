#pragma once

#include "worker/checks/written_checks.hpp"

namespace clrun {

/// A buffer whose right contents are in a file.
struct StoredBuffer {
  const Job& job;
  const CheckPlan& plan;
  WrittenChecks& written;
  Buffer& buffer;
  const Scope& scope;
  /// Compares all of it with a reference. `is_exact` demands equality, unless a rule states a tolerance.
  std::function<CheckResult(CaseReference& reference, Lens& lens, bool is_exact)> compare;
};

/// docs/capture.md says how it is judged.
CheckResult compare_with_stored(const StoredBuffer& stored);

/// How the job's rules have a buffer seen, when it is compared with a reference.
Lens lens_by_rule(Buffers& buffers, const Buffer& buffer, const CaseReference& reference);

}  // namespace clrun
