#pragma once

#include <string_view>

#include "core/base/text.hpp"

// How a program is built so that Oclgrind can run it, and says nothing false about it.
namespace clrun {

/// Lines to go before the program.
std::string_view oclgrind_preamble();

/// The options to try in place of `options`, best first.
Strings oclgrind_options(const Strings& options);

}  // namespace clrun
