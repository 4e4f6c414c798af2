#pragma once

#include <map>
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

/// Runs a program in `folder`, and waits for it. `descriptors` and `variables` are as for a ChildProcess. If it cannot
/// be started, the error says so.
Completed run_program(const Strings& words, const std::string& folder, double seconds,
                      std::map<int, int> descriptors = {}, const Strings& variables = {});

}  // namespace clrun
