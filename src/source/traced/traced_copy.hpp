#pragma once

#include "source/checked/checked_copy.hpp"

// A copy of a kernel that records or counts what it does, as a ClrunTrace asks it to. It is a checked copy that looks
// only at bounds, so it is as harmless as one.
namespace clrun::traced {

checked::Copy copy_of(const ReadProgram& program, const std::string& kernel);

/// The text of events.hpp and hooks.cl.
std::string_view hooks_text();

}  // namespace clrun::traced
