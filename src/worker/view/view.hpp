#pragma once

#include "core/protocol/screen.hpp"
#include "worker/launch/launcher.hpp"

namespace clrun {

/// Opens a device for viewing: from the screen's OpenGL context if the device can share with it, and otherwise as
/// usual.
void open_for_viewing(std::optional<Session>& session, const std::string& selector, const Screen& screen);

/// Takes a case's steps once for each frame, with no checks, and shows or records a buffer. `screen` may be null.
void view_case(const Request& request, const Setup& setup, Parent& parent, Screen* screen, CaseOutcome& outcome);

}  // namespace clrun
