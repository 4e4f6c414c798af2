#pragma once

#include <span>

#include "expr/lower/scope.hpp"

namespace clrun {

/// The built-in functions that are written in the language itself, so that their error bounds follow from their bodies.
std::span<const Function> prelude_functions();

const Constants& prelude_constants();

}  // namespace clrun
