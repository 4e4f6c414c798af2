#pragma once

#include <memory>

#include "engine/workers/executor.hpp"
#include "engine/workers/worker_process.hpp"

namespace clrun {

/// Worker processes on this machine. Each is started when its slot is first used, and reused until a reply says that it
/// must be replaced. With hosts, each of those has that many, as deputies.
class LocalExecutor : public Executor {
 public:
  explicit LocalExecutor(size_t workers, Strings hosts = {}, Caller* caller = nullptr)
      : slots_(workers * std::max<size_t>(hosts.size(), 1)), hosts_(std::move(hosts)), caller_(caller) {}
  LocalExecutor(const LocalExecutor&) = delete;
  LocalExecutor& operator=(const LocalExecutor&) = delete;
  ~LocalExecutor() override;

  [[nodiscard]] size_t slots() const override { return slots_.size(); }
  [[nodiscard]] std::string kind(size_t slot) const override {
    return hosts_.empty() ? "" : hosts_[slot % hosts_.size()];
  }
  [[nodiscard]] const Strings& hosts() const { return hosts_; }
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
  Strings hosts_;
  Caller* caller_;
};

}  // namespace clrun
