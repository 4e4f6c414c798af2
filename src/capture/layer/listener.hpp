#pragma once

#include <functional>
#include <string>

#include "capture/spool/ledger.hpp"

// The clrun that has started the program.

namespace clrun::layer {

/// False if there is none. The rest of the layer is then never called.
bool find_listener();

spool::Ledger& ledger();
std::string spool_path(uint64_t number, std::string_view ending);

/// Runs an action on behalf of a launch. If it throws, the capture ends there, and this is false.
bool or_end_capture(uint64_t launch, const std::function<void()>& action);

/// Waits for something that clrun brings about. False if that has not come, and is no longer likely to.
bool await_listener(const std::function<bool()>& has_come);

}  // namespace clrun::layer
