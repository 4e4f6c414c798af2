#include "engine/mpi/mpi_executor.hpp"

#include <algorithm>

#include "core/base/clock.hpp"
#include "core/protocol/wire.hpp"

namespace clrun {

MpiExecutor::MpiExecutor(const World& world, const std::string& selector) : device_names_(world.size) {
  for (size_t rank = 1; rank < world.size; ++rank) send_to_rank(rank, selector);
  device_names_[0] = own_.emplace(world, selector).device_name;
  for (size_t heard = 1; heard < world.size;) {
    if (const std::optional<RankMessage> message = await_message(1)) {
      device_names_[message->sender] = message->bytes;
      ++heard;
    }
  }
  for (size_t rank = 0; rank < world.size; ++rank) {
    if (!device_names_[rank].empty()) ranks_.push_back(rank);
  }
  // Its first request will say that there is no device.
  if (ranks_.empty()) ranks_ = {0};
}

MpiExecutor::~MpiExecutor() {
  for (size_t rank = 1; rank < device_names_.size(); ++rank) send_to_rank(rank, "");
}

void MpiExecutor::start(size_t slot, const Request& request) {
  if (ranks_[slot] != 0) return send_to_rank(ranks_[slot], pack(request));
  own_->start(request);
  own_is_busy_ = true;
}

std::optional<Executor::Finished> MpiExecutor::wait(double seconds) {
  // MPI has no descriptor to wait on, so the own worker and the other ranks are looked at in turn.
  constexpr double turn_seconds = 200e-6;
  const double end = now() + seconds;
  do {
    if (const std::optional<RankMessage> message = await_message(own_is_busy_ ? 0 : seconds)) {
      return Finished{static_cast<size_t>(std::ranges::lower_bound(ranks_, message->sender) - ranks_.begin()),
                      unpack<Reply>(message->bytes)};
    }
    if (std::optional<Reply> reply = own_is_busy_ ? own_->wait(turn_seconds) : std::nullopt) {
      own_is_busy_ = false;
      return Finished{0, std::move(*reply)};
    }
  } while (now() < end);
  return std::nullopt;
}

}  // namespace clrun
