#pragma once

#include <cmath>
#include <deque>
#include <functional>
#include <set>

#include "engine/observer.hpp"
#include "engine/workers/executor.hpp"

namespace clrun {

/// Requests that wait for a worker. Every mode puts its cases into one, and may add more as replies come.
struct Queue {
  struct Item {
    /// Asked only once a worker is free. With nothing, the item is dropped.
    std::function<std::optional<Request>()> request;
    std::function<void(Reply)> take;
    std::string host = {};  ///< If it must run on one.
  };
  /// Called several times a second, with what one of the workers is doing.
  using Watcher = std::function<void(const std::string& activity)>;

  void add_last(Item item) { waiting.push_back(std::move(item)); }
  void add_next(Item item) { waiting.push_front(std::move(item)); }

  Watcher on_wait = nullptr;
  /// From this time on, no more requests are made.
  double closing_time = INFINITY;
  /// Whether an item can take a reply whose connection is lost. If not, that ends the run with an Error.
  bool takes_link_trouble = false;
  std::deque<Item> waiting = {};
};

/// Keeps an executor's slots busy.
class Scheduler {
 public:
  Scheduler(Executor& executor, Observer& observer)
      : executor_(executor), observer_(observer), running_(executor.slots()) {}

  /// Returns when the queue is empty and every reply is in. Throws Interrupted.
  void run(Queue& queue);
  Reply ask(const Request& request, const Queue::Watcher& on_wait = nullptr);

  [[nodiscard]] size_t slots() const { return running_.size(); }
  /// The kinds of device that the slots have.
  [[nodiscard]] Strings kinds() const;

  /// If set, only the slots of this kind are used.
  std::optional<std::string> only_kind;
  /// If set, it is asked several times a second whether to give up the running requests and throw Interrupted.
  std::function<bool()> is_outdated;

 private:
  struct Running {
    Request request;
    Queue::Item item;
  };

  void fill_slots(Queue& queue);
  /// True if the request has been put back for another host.
  bool deal_with_link_trouble(size_t slot, const Reply& reply, Queue& queue);
  [[noreturn]] void give_up();
  /// False if no slot is busy.
  bool tell_of_progress(const Queue& queue);

  Executor& executor_;
  Observer& observer_;
  std::vector<std::optional<Running>> running_;
  std::set<std::string> warned_;
  std::set<std::string> reached_, given_up_;  ///< Hosts.
};

}  // namespace clrun
