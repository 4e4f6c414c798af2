#pragma once

#include "capture/layer/layer.hpp"

namespace clrun::layer {

/// A program gets the functions of extensions by name, and calls them past any layer. This hears of those that set an
/// argument, so that an earlier value is not taken for it.
void watch_extensions(cl_icd_dispatch& calls);

}  // namespace clrun::layer
