#pragma once

#include <map>
#include <set>

#include "capture/spool/files.hpp"

namespace clrun {

/// What tells one launch of a kernel from another, as digests.
struct LaunchTraits {
  uint64_t whole = 0;  ///< Of all that it starts from and leaves.
  /// Its range, each of its arguments, and roughly how much of each buffer it has changed.
  std::vector<uint64_t> aspects;
  bool changes_any = false;
};

/// For a launch that has finished.
LaunchTraits traits_of(const spool::LaunchFile& file);

/// Sorts the launches of one kernel, in the order in which they come.
class LaunchChoice {
 public:
  enum class Kind : uint8_t {
    novel,  ///< No earlier one is like it in some aspect.
    alike,  ///< It may still reach other code, or be the last.
    duplicate,
    idle,  ///< It has changed nothing.
  };
  /// An aspect that counts the launches would always be new.
  static constexpr size_t most_values = 8;

  Kind kind_of(const LaunchTraits& launch);

 private:
  std::set<uint64_t> seen_;
  std::map<size_t, std::set<uint64_t>> values_;
};

}  // namespace clrun
