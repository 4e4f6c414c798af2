#pragma once

#include <exception>
#include <functional>
#include <future>
#include <memory>

#include "core/base/error.hpp"
#include "core/protocol/device_info.hpp"
#include "worker/device/quirks.hpp"

// The seam to OpenCL. A Device is opened first; Programs are built and Memory is allocated on it, and must not outlive
// it; a Kernel of a Program is given arguments and launched. Every call but the start of a build returns when its work
// is done.
namespace clrun {

/// Every device of every platform. Loads the drivers, so the parent process must never call it.
std::vector<DeviceInfo> list_devices();

class Device {
 public:
  /// Opens the best match for a --device value. `sharing` are more context properties, in pairs.
  explicit Device(std::string_view selector, const std::vector<intptr_t>& sharing = {});
  Device(const Device&) = delete;
  Device& operator=(const Device&) = delete;
  ~Device();

  [[nodiscard]] const DeviceInfo& info() const { return info_; }
  [[nodiscard]] const Quirks& quirks() const { return quirks_; }
  /// Changes with anything that could change what a program compiles to, or how fast it runs.
  [[nodiscard]] std::string identity() const;

  struct Handles;
  /// It waits for the context, which a GPU's driver takes long to make.
  [[nodiscard]] Handles& handles() const { return *handles_.get(); }

  /// Starts a build, which must not throw, on a thread of its own.
  std::shared_future<void> start_build(std::function<void()> build);
  void await_builds();

  /// Work that only serves a later command, and so waits until this one has given its verdicts.
  std::vector<std::function<void()>> chores;

 private:
  DeviceInfo info_;
  Quirks quirks_{};
  std::shared_future<std::shared_ptr<Handles>> handles_;
  std::vector<std::shared_future<void>> builds_;
};

/// Any exception as an Error. One from OpenCL is given by name, with the call and a likely cause.
Error as_error(const std::exception_ptr& exception);

}  // namespace clrun
