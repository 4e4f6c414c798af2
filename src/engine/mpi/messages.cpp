#include "engine/mpi/messages.hpp"

#include <mpi.h>

#include <algorithm>
#include <thread>

#include "core/base/clock.hpp"

namespace clrun {
namespace {

size_t ask(int (*question)(MPI_Comm, int*), MPI_Comm group) {
  int answer = 0;
  question(group, &answer);
  return static_cast<size_t>(answer);
}

}  // namespace

World::World() {
  MPI_Init(nullptr, nullptr);
  MPI_Comm host = MPI_COMM_NULL;
  MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &host);
  rank = ask(MPI_Comm_rank, MPI_COMM_WORLD);
  size = ask(MPI_Comm_size, MPI_COMM_WORLD);
  rank_on_host = ask(MPI_Comm_rank, host);

  MPI_Comm_free(&host);
}

World::~World() { MPI_Finalize(); }

void send_to_rank(size_t rank, std::string_view bytes) {
  MPI_Send(bytes.data(), static_cast<int>(bytes.size()), MPI_BYTE, static_cast<int>(rank), 0, MPI_COMM_WORLD);
}

std::optional<RankMessage> await_message(double seconds) {
  constexpr int longest_nap = 1000;
  const double end = now() + seconds;
  MPI_Status status;
  for (int nap = 20;; nap = std::min(longest_nap, nap + nap / 2)) {
    int arrived = 0;
    // One probe may only move a message in, for the next to find.
    for (int probes = 0; probes < 2 && arrived == 0; ++probes)
      MPI_Iprobe(MPI_ANY_SOURCE, 0, MPI_COMM_WORLD, &arrived, &status);
    if (arrived != 0) break;
    if (now() >= end) return std::nullopt;
    std::this_thread::sleep_for(std::chrono::microseconds(nap));
  }
  int size = 0;
  MPI_Get_count(&status, MPI_BYTE, &size);
  RankMessage message{static_cast<size_t>(status.MPI_SOURCE), std::string(static_cast<size_t>(size), '\0')};
  MPI_Recv(message.bytes.data(), size, MPI_BYTE, status.MPI_SOURCE, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
  return message;
}

}  // namespace clrun
