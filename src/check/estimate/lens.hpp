#pragma once

#include <map>

#include "check/estimate/estimator.hpp"
#include "expr/lower/scope.hpp"

namespace clrun {

/// How a check against a reference sees one buffer, at every moment and in every run.
class Lens {
 public:
  /// Shows each buffer as it is.
  Lens() = default;
  explicit Lens(std::string buffer) : buffer_(std::move(buffer)) {}

  /// Shows zeros for the elements that are the same in all of `sides`, and returns how many those are. What no kernel
  /// has touched may be any garbage.
  size_t blank_what_stays(const std::array<ContentsPtr, 3>& sides);
  /// Shows the elements in ascending order.
  void sort() { sorts_ = true; }
  /// Shows integers as the floats that they are made from. `before` may be null.
  void take_as_fixed_point(const BufferStarts& starts, const ContentsPtr& before, const ContentsPtr& wanted);

  /// `scope` with the buffer seen through this, which must outlive it.
  Scope around(Scope scope, bool is_in_double = false);

 private:
  ContentsPtr seen(const ContentsPtr& contents, bool is_in_double);

  std::string buffer_;
  std::vector<bool> blank_;
  bool sorts_ = false;
  std::optional<Scalar> reals_;
  std::optional<Estimate> estimate_of_reals_;
  std::map<ContentsPtr, ContentsPtr> seen_;
};

/// Whether two buffers hold the same elements, in any order.
bool is_reordering(Contents& one, Contents& other);

/// If two buffers of large integers differ only as floats that are rounded otherwise would, some values at which they
/// do.
std::vector<size_t> fixed_point_misses(Contents& got, Contents& wanted);

}  // namespace clrun
