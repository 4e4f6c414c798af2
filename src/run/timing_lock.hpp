#pragma once

#include "base/descriptor.hpp"
#include "run/stages.hpp"

namespace clrun {

/// Keeps other workers quiet while one is timing. They share the lock while they do what could disturb a measurement:
/// on a CPU anything, on another device only what uses it. Without a file, it does nothing.
class TimingLock {
 public:
  TimingLock(const std::string& path, Stages& stages);

  void before_using_device();
  void before_timing();

 private:
  void hold(int mode);

  Descriptor file_;
  Stages& stages_;
  int held_ = 0;
};

}  // namespace clrun
