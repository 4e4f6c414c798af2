#pragma once

#include "capture/capture.hpp"

namespace clrun {

/// What the user is told of a capture in `folder`, with the `remarks` of its first replay.
std::string account_of(const Capture& capture, const CaptureSettings& settings, const std::string& folder,
                       const Strings& remarks);

/// Why no launch may have come.
std::string silence_text(const Capture& capture);

}  // namespace clrun
