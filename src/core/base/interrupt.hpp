#pragma once

#include <atomic>
#include <utility>

namespace clrun {

/// Thrown out of a wait or a long computation once it has been asked to stop, so that workers are killed and reports
/// written on the way out.
struct Interrupted {};

/// During its life, what this thread does can be stopped through a flag.
class Interruptible {
 public:
  explicit Interruptible(const std::atomic<bool>& stops) : outer_(std::exchange(current(), &stops)) {}
  Interruptible(const Interruptible&) = delete;
  Interruptible& operator=(const Interruptible&) = delete;
  ~Interruptible() { current() = outer_; }

  static const std::atomic<bool>*& current() {
    thread_local const std::atomic<bool>* flag = nullptr;
    return flag;
  }

 private:
  const std::atomic<bool>* outer_;
};

inline void throw_if_interrupted() {
  if (Interruptible::current() != nullptr && *Interruptible::current()) throw Interrupted{};
}

}  // namespace clrun
