#pragma once

#include <deque>

#include "check/wide/copy_in_double.hpp"
#include "worker/build/widened_kernel.hpp"

namespace clrun {

/// The copies in double of the kernels of one run of a case, its reference's too.
class WidenedKernels {
 public:
  explicit WidenedKernels(bool uses_cache) : uses_cache_(uses_cache) {}

  WidenedKernel& of(const std::shared_ptr<UserProgram>& program, const std::string& name);
  /// The number of a kernel's first operation, counted through all in the order in which they were first asked for.
  size_t first_site_of(const WidenedKernel& kernel);

  std::deque<WidenedKernel> all;

 private:
  bool uses_cache_;
  std::map<std::pair<const UserProgram*, std::string>, WidenedKernel*> by_name_;
};

/// What makes a run of some steps one in double.
struct Widening {
  WidenedKernels& kernels;
  Variation variation;

  /// Whether its kernels are probing copies, which take one more argument.
  [[nodiscard]] bool probes() const;
  /// That argument.
  [[nodiscard]] std::array<int32_t, 4> knobs_for(const WidenedKernel& kernel) const;
  /// What a buffer holds in place of these contents. Null for null.
  [[nodiscard]] ContentsPtr widened(const ContentsPtr& contents) const;
  /// Varies an argument, which is in double already.
  void vary(const Array& argument) const;
};

}  // namespace clrun
