#pragma once

#include "worker/device/device.hpp"

namespace clrun {

/// The multiply-adds on doubles that a device does in a second, measured once and then cached. It is 0 for one that
/// flushes small floats as it reads them, and so cannot compute a reference.
double double_rate_of(Device& device, bool cache);

}  // namespace clrun
