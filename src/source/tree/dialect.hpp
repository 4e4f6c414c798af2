#pragma once

#include <map>

#include "core/protocol/device_info.hpp"
#include "source/text/source.hpp"

namespace clrun {

/// The macros that a source's conditions test and that it may have left to the driver.
Strings macros_left_to_driver(const Source& source, const Strings& options);

/// How a device's compiler is set up.
struct Dialect {
  DeviceInfo device;
  Strings options;
  /// Those of macros_left_to_driver() that it defines, with their text.
  std::map<std::string, std::string> macros;
};

/// For a process that cannot ask the compiler: the macros that the specification promises for such a device.
Dialect promised_dialect(const DeviceInfo& device, const Source& source, const Strings& options);

}  // namespace clrun
