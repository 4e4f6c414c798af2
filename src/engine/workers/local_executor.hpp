#pragma once

#include <memory>

#include "engine/workers/executor.hpp"
#include "engine/workers/worker_process.hpp"

namespace clrun {

/// Worker processes on this machine. Each is started when its slot is first used, and reused until a reply says that it
/// must be replaced.
class LocalExecutor : public Executor {
 public:
  explicit LocalExecutor(size_t slots, Caller* caller = nullptr) : slots_(slots), caller_(caller) {}
  LocalExecutor(const LocalExecutor&) = delete;
  LocalExecutor& operator=(const LocalExecutor&) = delete;
  ~LocalExecutor() override;

  [[nodiscard]] size_t slots() const override { return slots_.size(); }
  void start(size_t slot, const Request& request) override;
  std::optional<Finished> wait(double seconds) override;
  bool abandon(size_t slot) override;
  [[nodiscard]] std::string activity(size_t slot) const override;
  [[nodiscard]] double building_for(size_t slot) const override;
  [[nodiscard]] std::string warning(size_t slot) const override;

 private:
  struct Slot {
    std::unique_ptr<WorkerProcess> worker;
    bool busy = false;
    std::optional<Reply> refusal;  ///< Why no worker could be started.
  };

  std::vector<Slot> slots_;
  Caller* caller_;
};

}  // namespace clrun
