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
  /// For when the program has made an event fail: PoCL 3.1 calls no callback then.
  static void look_for_failures();

 private:
  void follow(cl_int status) const;

  cl_event event_;
  std::vector<cl_event> awaited_;
};

}  // namespace clrun::layer
