#pragma once

#include <array>
#include <atomic>
#include <cstdint>

/// How the layer in a program tells clrun what that does: by counters that all processes share, and by a folder of
/// files.
namespace clrun::spool {

using Counter = std::atomic<uint64_t>;

/// The environment variable with the path of the Ledger.
constexpr const char* ledger_variable = "CLRUN_CAPTURE";

/// The device time of some launches.
struct Times {
  Counter launches;
  Counter nanoseconds;
};

/// A kernel of one program.
struct KernelTally {
  /// So many launches are all timed. Of the later ones only a sample is, since timing slows a launch.
  static constexpr uint64_t always_timed = 256;

  Counter key;
  Counter first_launch;
  Counter unseen_last;  ///< The number of its latest launch if that was not recorded, or else 0.
  Counter launches;
  Counter cost;  ///< Of recording those that have been; see layer/watching.cpp.
  Times early, later;
  std::array<char, 72> name;
};

/// A value that an argument or the range of a kernel has had, or how many it has had.
struct SeenValue {
  Counter key;
  Counter count;
};

/// Which of the launches that are wanted the layer records.
enum class Watch : uint8_t { within_budget, all, first_of_each };

/// The row of a hash table that has a key, or gets it now. Null if there is no room.
template <class Row, size_t size>
Row* row_for(std::array<Row, size>& rows, uint64_t key) {
  constexpr size_t most_tries = 64;
  for (size_t tries = 0; tries < most_tries; ++tries) {
    Row& row = rows[(key + tries) % size];
    uint64_t held = 0;
    if (row.key.compare_exchange_strong(held, key | 1U) || held == (key | 1U)) return &row;
  }
  return nullptr;
}

/// It starts as zeros, in memory that is shared.
struct Ledger {
  static constexpr uint64_t current_format = 0x636c72756e'000002;
  /// Why nothing more is kept, if that is no errno.
  enum Cause : int8_t { none = 0, backlog = -1, clrun_has_ended_it = -2 };

  // What clrun asks for.
  uint64_t format;
  std::array<char, 4096> folder;
  std::array<char, 4096> patterns;  ///< For the names of kernels, each on a line. With none, all are wanted.
  uint64_t first_wanted, end_of_wanted;
  Watch watch;
  uint64_t most_bytes;

  // What has happened.
  Counter processes;
  Counter programs;
  Counter launches;
  Counter unwanted, unwatched, too_late;  ///< Launches that are not recorded.
  Counter cost;                           ///< Of all kernels.
  Counter spooled_bytes;                  ///< Of the launches that clrun has yet to take.
  std::atomic<int> cause_of_end;
  Counter ended_at;
  std::array<Counter, 256> digests_of_headers;  ///< By the number of a program, for a moment after it is taken.
  std::array<KernelTally, 4096> kernels;
  KernelTally other_kernels;
  std::array<SeenValue, 32768> values;

  /// Only the first cause counts.
  void end(int cause, uint64_t launch) {
    int before = none;
    if (cause_of_end.compare_exchange_strong(before, cause)) ended_at = launch;
  }
  [[nodiscard]] bool has_ended() const { return cause_of_end != none; }
};

}  // namespace clrun::spool
