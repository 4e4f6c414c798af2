#pragma once

#include "worker/launch/setup.hpp"

namespace clrun {

/// Asks the programs of a job which of the structs that it passes them are packed. That must be known before any data
/// is made. What is wrong with a launch is left for the launch to find.
std::map<std::string, Packing> packings_of(const Setup& setup);

}  // namespace clrun
