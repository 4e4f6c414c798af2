#pragma once

#include <variant>

#include "cli/command.hpp"

namespace clrun {

/// The options; or an exit code, if the command line was wrong or has been answered already, as --help is.
std::variant<Command, int> parse_command_line(int argc, char** argv);
/// The same for the words that follow the program's name. Anything but a command is refused.
Command command_of(const Strings& words);

}  // namespace clrun
