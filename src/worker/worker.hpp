#pragma once

#include "core/protocol/screen.hpp"
#include "worker/parent/parent.hpp"

namespace clrun {

/// The main function of a worker process: answers requests until its parent goes away.
[[noreturn]] void serve(Parent& parent, const ScreenMaker& make_screen = nullptr);

}  // namespace clrun
