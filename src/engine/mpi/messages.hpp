#pragma once

#include <optional>
#include <string>

// The only code that calls MPI.
namespace clrun {

/// This process's part in an MPI run, from start to end.
class World {
 public:
  World();
  World(const World&) = delete;
  World& operator=(const World&) = delete;
  ~World();

  size_t rank = 0;
  size_t size = 0;
  size_t rank_on_host = 0;
};

struct RankMessage {
  size_t sender;
  std::string bytes;
};

void send_to_rank(size_t rank, std::string_view bytes);

/// A message from any rank, if one comes within `seconds`. It sleeps meanwhile: MPI's own waiting would spin on a core
/// that a worker needs.
std::optional<RankMessage> await_message(double seconds);

}  // namespace clrun
