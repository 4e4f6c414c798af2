#pragma once

#include <map>

#include "core/protocol/case_outcome.hpp"
#include "expr/run/table_memo.hpp"
#include "worker/accelerator/device_back_end.hpp"
#include "worker/build/build_cache.hpp"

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
  std::map<Shape, Shape> chosen_local_sizes;  ///< By the driver, for each global size.
  bool uses_cache = true;                     ///< For clrun's own kernels and measurements.
  /// Why the device shares nothing with a window; empty if it does.
  std::string not_sharing = "there is no window";
  /// A kernel has written outside its buffers, and may have hit anything.
  bool memory_damaged = false;
  /// Another device of the machine, once a copy in double has needed one.
  std::unique_ptr<Session> for_doubles;
};

}  // namespace clrun
