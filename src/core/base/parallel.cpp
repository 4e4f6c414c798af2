#include "core/base/parallel.hpp"

#ifdef _OPENMP
#include <omp.h>
#endif

#include <algorithm>
#include <atomic>
#include <cstring>
#include <exception>
#include <future>
#include <mutex>
#include <thread>
#include <vector>

namespace clrun {

#ifdef _OPENMP
size_t thread_count() { return static_cast<size_t>(omp_get_max_threads()); }

static void on_each_core(const std::function<void(size_t thread)>& work) {
#pragma omp parallel
  work(static_cast<size_t>(omp_get_thread_num()));
}
#else
// Apple's compiler has no OpenMP.
size_t thread_count() { return std::max(std::thread::hardware_concurrency(), 1U); }

static void on_each_core(const std::function<void(size_t thread)>& work) {
  std::vector<std::future<void> > others;
  while (others.size() + 1 < thread_count()) others.push_back(std::async(std::launch::async, work, others.size() + 1));
  work(0);
}
#endif

void parallel_for(size_t count, const std::function<void(size_t, size_t)>& task) {
  if (count <= 1) {
    if (count == 1) task(0, 0);
    return;
  }
  std::atomic<size_t> next = 0;
  std::atomic<size_t> first_failed = count;
  std::exception_ptr failure;
  std::mutex failing;
  on_each_core([&](size_t thread) {
    for (size_t index = next++; index < first_failed; index = next++) {
      try {
        task(index, thread);
      } catch (...) {
        const std::scoped_lock lock(failing);
        if (index > first_failed) continue;
        first_failed = index;
        failure = std::current_exception();
      }
    }
  });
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
