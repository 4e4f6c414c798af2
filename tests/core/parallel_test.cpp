#include "core/base/parallel.hpp"

#include <algorithm>
#include <chrono>
#include <thread>
#include <vector>

#include "support.hpp"

namespace clrun::test {

TEST_CASE("each thread takes its indices in rising order, even if one thread is held up") {
  constexpr size_t count = 1000;
  std::vector<std::vector<size_t>> taken(thread_count());
  parallel_for(count, [&](size_t index, size_t thread) {
    // A runtime that steals work would now give the other threads low indices after high ones.
    if (index == 0) std::this_thread::sleep_for(std::chrono::milliseconds(100));
    taken[thread].push_back(index);
  });
  size_t done = 0;
  for (const std::vector<size_t>& indices : taken) {
    CHECK(std::ranges::is_sorted(indices));
    done += indices.size();
  }
  CHECK(done == count);
}

}  // namespace clrun::test
