#pragma once

#include "worker/trace/traced_launch.hpp"

// What a traced copy has recorded, in words.
namespace clrun {

/// A value of any type, from as many of its bytes as were kept.
std::string value_text(const tree::Type& type, std::span<const std::byte> bytes);

/// The elements of an access: "x[3]", "x[4] to x[7]", "p[2].y".
std::string accessed_text(const TracedLaunch& traced, const ClrunEvent& access);
/// What it has loaded or stored; empty if that is not known.
std::string accessed_value_text(const TracedLaunch& traced, const ClrunEvent& access);

/// The same for one that is out of bounds, with the bounds.
std::string stray_text(const TracedLaunch& traced, const ClrunEvent& stray);

}  // namespace clrun
