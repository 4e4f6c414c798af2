#pragma once

#include "source/tree/dialect.hpp"
#include "worker/device/device.hpp"

namespace clrun {

/// The options for a text that has been preprocessed, and that has lines of clrun's own.
Strings options_after_preprocessing(const Strings& options);

/// Asks a device's compiler about the macros that a source leaves to it. That takes a build, unless the cache knows.
Dialect dialect_of(Device& device, const Source& source, const Strings& options, bool uses_cache);

}  // namespace clrun
