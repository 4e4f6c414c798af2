#pragma once

#include <exception>
#include <memory>

#include "core/base/error.hpp"
#include "core/protocol/device_info.hpp"
#include "worker/device/quirks.hpp"

// The seam to OpenCL. A Device is opened first; Programs are built and Memory is allocated on it, and must not outlive
// it; a Kernel of a Program is given arguments and launched. Every call returns when its work is done.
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
  [[nodiscard]] Handles& handles() const { return *handles_; }

 private:
  DeviceInfo info_;
  Quirks quirks_{};
  std::unique_ptr<Handles> handles_;
};

/// Any exception as an Error. One from OpenCL is given by name, with the call and a likely cause.
Error as_error(const std::exception_ptr& exception);

}  // namespace clrun
