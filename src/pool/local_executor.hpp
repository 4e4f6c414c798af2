#pragma once

#include <memory>

#include "pool/executor.hpp"
#include "pool/worker_process.hpp"

namespace clrun {

/// Worker processes on this machine. Each is started when its slot is first used, and reused until it is spoilt.
class LocalExecutor : public Executor {
 public:
  /// The processor's cores are shared out among `sharers` workers, or else among the slots.
  explicit LocalExecutor(size_t slots, size_t sharers = 0) : slots_(slots), sharers_(sharers == 0 ? slots : sharers) {}

  [[nodiscard]] size_t slots() const override { return slots_.size(); }
  void start(size_t slot, const Request& request) override;
  std::optional<Finished> wait(double seconds) override;
  [[nodiscard]] std::string activity(size_t slot) const override;

 private:
  struct Slot {
    std::unique_ptr<WorkerProcess> worker;
    bool busy = false;
    std::optional<Reply> refusal;  ///< Why no worker could be started.
  };

  [[nodiscard]] WorkerCommand command_for(const Request& request) const;

  std::vector<Slot> slots_;
  size_t sharers_;
};

/// The folder that holds the running program.
std::string program_folder();

}  // namespace clrun
