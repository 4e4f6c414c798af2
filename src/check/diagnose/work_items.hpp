#pragma once

#include "core/data/array.hpp"

namespace clrun {

/// The ranges of the launch that wrote a result. `local` is empty if the driver chose.
struct WorkItems {
  Shape global;
  Shape local;
};

}  // namespace clrun
