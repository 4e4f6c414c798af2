#include "core/base/parallel.hpp"

#include <omp.h>

#include <algorithm>
#include <atomic>
#include <cstring>
#include <exception>

namespace clrun {

size_t thread_count() { return static_cast<size_t>(omp_get_max_threads()); }

void parallel_for(size_t count, const std::function<void(size_t, size_t)>& task) {
  if (count <= 1) {
    if (count == 1) task(0, 0);
    return;
  }
  std::atomic<size_t> first_failed = count;
  std::exception_ptr failure;
#pragma omp parallel for schedule(monotonic : dynamic)
  for (size_t index = 0; index < count; ++index) {
    try {
      if (index < first_failed) task(index, static_cast<size_t>(omp_get_thread_num()));
    } catch (...) {
#pragma omp critical
      if (index < first_failed) {
        first_failed = index;
        failure = std::current_exception();
      }
    }
  }
  if (failure) std::rethrow_exception(failure);
}

void parallel_pieces(size_t total, size_t piece, const std::function<void(size_t, size_t)>& task) {
  parallel_for((total + piece - 1) / piece,
               [&](size_t index, size_t /*thread*/) { task(index * piece, std::min(piece, total - index * piece)); });
}

void parallel_copy(std::byte* to, const std::byte* from, size_t size) {
  parallel_pieces(size, size_t{1} << 20,
                  [&](size_t first, size_t count) { std::memcpy(to + first, from + first, count); });
}

}  // namespace clrun
