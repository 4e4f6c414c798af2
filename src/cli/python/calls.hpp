#pragma once

#include <functional>

#include "cli/command.hpp"

// The process that lives beside a Python interpreter, and runs what that calls clrun for. Its standard input is a
// channel, with JSON in each message.
//
//   Python  {"words": [options], "files": [names], "job": {"path", "text", "parts"}}, and a message with each file.
//           A part is [offset, length, file, line, column]. Without "job", the words name job files.
//   clrun   {"serve": true} with a channel, whenever a worker wants to ask for the reference
//           {"buffer": name} with a NumPy file, for each buffer of the last case
//           {"status", "text", "report"} at the end
namespace clrun {

constexpr std::string_view calls_argument = "--serve-python";

/// Answers calls until the channel closes, which also ends one that is running.
void serve_calls(const std::function<Command(const Strings& words)>& command_of);

}  // namespace clrun
