#pragma once

#include <string>

#include "core/platform/descriptor.hpp"

namespace clrun {

/// A lock that all processes of one user on one machine know by its name. It is let go when this is destroyed. If its
/// file cannot be made, it never waits.
class HostLock {
 public:
  explicit HostLock(const std::string& name);

  void hold_shared() const;
  void hold_alone() const;

 private:
  Descriptor file_;
};

}  // namespace clrun
