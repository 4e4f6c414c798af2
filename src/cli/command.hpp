#pragma once

#include "capture/capture_settings.hpp"
#include "engine/options.hpp"

namespace clrun {

enum class Action { run, watch, list_devices, init, schema, capture };

/// The command line, as values.
struct Command : Options {
  Action action = Action::run;
  size_t workers = 0;  ///< On each host. 0 leaves it to the mode.
  Strings hosts;       ///< None for this machine.
  bool accepts = false;
  bool json = false;
  bool verbose = false;
  bool shows_profile = false;  ///< One may also be made just for a report of coverage.
  Strings reports;
  Strings init_sources;
  std::string init_kernel;
  CaptureSettings capture;
};

}  // namespace clrun
