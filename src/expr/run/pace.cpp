#include "expr/run/pace.hpp"

#include <fmt/format.h>

#include "core/base/clock.hpp"
#include "core/base/parallel.hpp"

namespace clrun {

Pace::Pace(const Announce* announce, size_t values) : announce_(announce), start_(now()), total_(values) {}

void Pace::count(size_t values) {
  constexpr double seconds_to_go_by = 0.5;
  if (announce_ == nullptr) return;
  done_ += values * thread_count();
  const double so_far = now() - start_;
  const double in_all = so_far * static_cast<double>(total_) / static_cast<double>(done_);
  if (so_far < seconds_to_go_by || in_all < long_wait_seconds) return;
  (*announce_)(in_all, fmt::format("the first {} of {} values took {:.1f} s; look for a long loop or range", done_,
                                   total_, so_far));
  announce_ = nullptr;
}

}  // namespace clrun
