#pragma once

#include "engine/mpi/rank.hpp"

namespace clrun {

/// Rank 0's view of a cluster: a slot for each rank that has a device, its own among them.
class MpiExecutor : public Executor {
 public:
  MpiExecutor(const World& world, const std::string& selector);
  MpiExecutor(const MpiExecutor&) = delete;
  MpiExecutor& operator=(const MpiExecutor&) = delete;
  /// Tells the other ranks to end.
  ~MpiExecutor() override;

  [[nodiscard]] size_t slots() const override { return ranks_.size(); }
  [[nodiscard]] std::string kind(size_t slot) const override { return device_names_[ranks_[slot]]; }
  void start(size_t slot, const Request& request) override;
  std::optional<Finished> wait(double seconds) override;

 private:
  std::optional<RankWorker> own_;
  bool own_is_busy_ = false;
  Strings device_names_;       ///< By rank.
  std::vector<size_t> ranks_;  ///< By slot.
};

}  // namespace clrun
