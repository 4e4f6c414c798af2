#pragma once

#include "worker/launch/session.hpp"
#include "worker/parent/timeline.hpp"

// Kernels of clrun's own, which measuring needs.
namespace clrun {

/// The device's copy bandwidth and float arithmetic at their best. They are measured once, and kept in the cache if
/// `cache`.
Ceiling ceiling_of(Session& session, Timeline& timeline);

/// Pushes a case's data out of the device's caches.
class CacheFlush {
 public:
  CacheFlush(Session& session);
  void run();

 private:
  Program program_;
  size_t count_;
  std::unique_ptr<Memory> memory_;
};

}  // namespace clrun
