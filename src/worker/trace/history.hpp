#pragma once

#include "worker/launch/launcher.hpp"

namespace clrun {

/// The launches of a run, in order, and the means to get back to any of them. They are numbered from 0.
class History {
 public:
  explicit History(const Setup& setup) : setup_(setup) {}

  void note(const ReadyLaunch& launch);

  [[nodiscard]] size_t size() const { return launches_.size(); }
  [[nodiscard]] const std::string& kernel_of(size_t launch) const { return launches_.at(launch).kernel; }
  /// The number of the allocation that a launch has taken under that name, if any. A swap changes it.
  [[nodiscard]] std::optional<size_t> allocation_called(const std::string& name, size_t launch) const;
  /// Those before `end` that may have written an allocation since the host last filled it, in order.
  [[nodiscard]] std::vector<size_t> writers_of(size_t allocation, size_t end) const;

  /// Runs the case again, and calls `visit` ahead of each launch up to `last`. That one itself is not run, since the
  /// sanitizer may have kept it from the device.
  void replay(size_t last, const std::function<void(const ReadyLaunch&, size_t number)>& visit) const;

 private:
  struct Launch {
    std::string kernel;
    std::map<std::string, size_t> allocations;
    std::map<size_t, bool> written;  ///< Allocations by their numbers, with TakenBuffer::is_fresh.
  };

  const Setup& setup_;
  std::vector<Launch> launches_;
};

}  // namespace clrun
