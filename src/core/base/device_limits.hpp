#pragma once

#include <cstdint>
#include <string>

namespace clrun {

/// What a smaller device than the one at hand allows.
struct DeviceLimits {
  uint64_t largest_group = UINT64_MAX;
  uint64_t local_memory = UINT64_MAX;
  uint64_t constant_memory = UINT64_MAX;
  uint64_t largest_buffer = UINT64_MAX;
  bool doubles = true;

  /// By the name of a member, and a value as it is typed. Anything else is refused.
  void set(const std::string& name, const std::string& value);
};

}  // namespace clrun
