#include "engine/mutate/agenda.hpp"

#include <utility>

#include "core/base/clock.hpp"

namespace clrun {

void Agenda::run() {
  std::vector<std::function<void(Reply)>> takers;
  const auto next = [&] {
    if (now() > closing_time) waiting_.clear();
    std::optional<Request> request;
    for (; !request && !waiting_.empty(); waiting_.pop_front()) {
      request = waiting_.front().request();
      if (request) takers.push_back(std::move(waiting_.front().take));
    }
    return request;
  };
  pool_.run(
      next, [&](size_t number, Reply reply) { std::exchange(takers[number], nullptr)(std::move(reply)); }, on_wait_);
}

}  // namespace clrun
