#pragma once

#include <cmath>
#include <deque>

#include "engine/planned_case.hpp"
#include "engine/workers/pool.hpp"

namespace clrun {

/// Requests whose replies lead to more.
class Agenda {
 public:
  struct Item {
    /// Asked only once a worker is free. With nothing, the item is dropped.
    std::function<std::optional<Request>()> request;
    std::function<void(Reply)> take;
  };

  Agenda(Pool& pool, Pool::Watcher on_wait) : pool_(pool), on_wait_(std::move(on_wait)) {}

  void add_last(Item item) { waiting_.push_back(std::move(item)); }
  void add_next(Item item) { waiting_.push_front(std::move(item)); }
  /// Returns once nothing is left.
  void run();

  /// From this time on, no more requests are made.
  double closing_time = INFINITY;

 private:
  Pool& pool_;
  Pool::Watcher on_wait_;
  std::deque<Item> waiting_;
};

}  // namespace clrun
