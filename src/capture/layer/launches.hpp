#pragma once

#include "capture/layer/driver.hpp"

namespace clrun::layer {

/// Every launch is then numbered and counted, and those that clrun wants are recorded.
void watch_launches(cl_icd_dispatch& calls);

}  // namespace clrun::layer
