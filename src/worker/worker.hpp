#pragma once

#include "core/protocol/screen.hpp"
#include "core/protocol/worker_link.hpp"

namespace clrun {

/// The main function of a worker process: answers requests until its parent goes away.
[[noreturn]] void serve(const ScreenMaker& make_screen = nullptr);

}  // namespace clrun
