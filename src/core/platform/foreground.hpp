#pragma once

#include "core/platform/process.hpp"

namespace clrun {

/// A program that runs as if the shell had started it in this process's place: with its streams and its terminal. A
/// signal that is sent to this process alone goes to it instead. There can be only one.
class ForegroundProcess {
 public:
  /// `variables` are as in a ProcessSetup. Once it has ended, such a signal calls `on_signal`.
  ForegroundProcess(std::vector<std::string> words, const std::vector<std::string>& variables, void (*on_signal)(),
                    bool prints_to_stderr);

  /// Nothing while it runs.
  std::optional<Ending> ending();
  /// Whether a signal has asked for its end, whatever it has made of that.
  static bool was_interrupted();
  /// Waits for it, and returns its exit code. If a signal has ended it, the same ends this process here.
  int end_alike();

 private:
  std::optional<int> status_;
};

}  // namespace clrun
