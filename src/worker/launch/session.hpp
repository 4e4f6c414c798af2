#pragma once

#include "expr/run/table_memo.hpp"
#include "core/protocol/result.hpp"
#include "worker/build/build_cache.hpp"
#include "worker/accelerator/device_back_end.hpp"

namespace clrun {

/// What a worker keeps from one case to the next on one device.
struct Session {
  explicit Session(std::string device_selector, const std::vector<intptr_t>& sharing = {})
      : selector(std::move(device_selector)), device(selector, sharing), builds(device), back_end(device) {}

  std::string selector;
  Device device;
  BuildCache builds;
  DeviceBackEnd back_end;
  TableMemo references;
  std::optional<Ceiling> ceiling;
  /// Why the device shares nothing with a window; empty if it does.
  std::string not_sharing = "there is no window";
  /// A kernel has written outside its buffers, and may have hit anything.
  bool memory_damaged = false;
};

}  // namespace clrun
