#pragma once

#include <functional>
#include <set>

#include "engine/workers/executor.hpp"

namespace clrun {

/// Keeps an executor's slots busy.
class Pool {
 public:
  /// The next request, or nothing if there is none for now. It is asked again after every reply.
  using Source = std::function<std::optional<Request>()>;
  /// Takes the reply to the `number`-th request of this run.
  using Sink = std::function<void(size_t number, Reply reply)>;

  /// Called several times a second, with what one of the workers is doing.
  using Watcher = std::function<void(const std::string& activity)>;

  explicit Pool(Executor& executor) : executor_(executor), numbers_(executor.slots()) {}

  /// Returns when the source has nothing and every reply is in. Throws Interrupted.
  void run(const Source& next, const Sink& take, const Watcher& on_wait = nullptr);
  Reply ask(const Request& request);

  [[nodiscard]] size_t slots() const { return numbers_.size(); }
  /// The kinds of device that the slots have.
  [[nodiscard]] Strings kinds() const;

  /// If set, only the slots of this kind are used.
  std::optional<std::string> only_kind;
  /// Hears each of the workers' warnings once, as it comes.
  std::function<void(const std::string&)> on_warning;
  /// Hears several times a second what a worker is building, and for how long it has been.
  std::function<void(const std::string& activity, double seconds)> on_build;

 private:
  Executor& executor_;
  std::set<std::string> warned_;
  std::vector<std::optional<size_t>> numbers_;  ///< Of the request in each slot that is busy.
};

}  // namespace clrun
