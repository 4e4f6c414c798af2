#pragma once

#include <optional>

#include "core/base/text.hpp"
#include "core/platform/process.hpp"

namespace clrun {

/// What came of running another program.
struct Completed {
  std::optional<Ending> ending;  ///< Nothing if it was killed for taking too long.
  std::string output;
  std::string errors;

  [[nodiscard]] bool succeeded() const { return ending && ending->is_success; }
};

enum class Output { kept, passed_on };

/// Runs a program in this process's group, and waits for it. If it cannot be started, the error says so.
Completed run_program(const Strings& words, ProcessSetup setup, double seconds, Output use = Output::kept);

}  // namespace clrun
