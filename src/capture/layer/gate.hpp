#pragma once

#include <memory>
#include <span>

#include "capture/layer/driver.hpp"

namespace clrun::layer {

/// An event that follows a launch's wait list only once the driver has taken the launch. Commands that waited for the
/// list itself would hold up the queue in place of a launch that is refused. It opens when its last owner lets go.
class Gate {
 public:
  explicit Gate(cl_context context);
  Gate(const Gate&) = delete;
  Gate& operator=(const Gate&) = delete;
  ~Gate();

  [[nodiscard]] std::span<const cl_event> as_wait_list() const { return {&event_, 1}; }

  /// Owns a gate until all of the events have ended. If one fails, so does the gate. Call it once at most.
  static void keep_shut(const std::shared_ptr<Gate>& gate, std::span<const cl_event> events);
  /// Lets go of those whose events have ended. A thread does so too, since callbacks would not do: PoCL 3.1 calls none
  /// for an event that fails, and on PoCL 7 each waits for all of the program's own.
  static void look_at_all();

 private:
  /// Whether nothing is left to wait for.
  [[nodiscard]] bool follow() const;

  cl_event event_;
  std::vector<cl_event> awaited_;
};

}  // namespace clrun::layer
