#include "core/platform/event_loop.hpp"

#include <algorithm>
#include <cmath>
#include <csignal>

#include "core/platform/system.hpp"

namespace clrun {
namespace {

struct Loop {
  Loop() {
    if (const int problem = uv_loop_init(&loop)) throw error_of(problem, "cannot wait");
#ifndef _WIN32
    // libuv hears of a child's end by this signal, which whoever started clrun may have blocked.
    sigset_t signals;
    sigemptyset(&signals);
    sigaddset(&signals, SIGCHLD);
    pthread_sigmask(SIG_UNBLOCK, &signals, nullptr);
#endif
  }
  Loop(const Loop&) = delete;
  Loop& operator=(const Loop&) = delete;
  ~Loop() { uv_loop_close(&loop); }

  uv_loop_t loop{};
};

}  // namespace

std::system_error error_of(int problem, const std::string& doing) {
  // On Windows, libuv's codes are its own.
  const int on_windows = problem == UV_ENOENT ? ENOENT : problem == UV_EACCES ? EACCES : EIO;
  return {is_windows ? on_windows : -problem, std::generic_category(), doing};
}

uv_loop_t* event_loop() {
  thread_local Loop own;
  return &own.loop;
}

bool run_until(const std::function<bool()>& is_done, double seconds) {
  bool is_late = false;
  auto* timer = new uv_timer_t;
  uv_timer_init(event_loop(), timer);
  timer->data = &is_late;
  uv_update_time(event_loop());
  const auto on_time = [](uv_timer_t* own) {
    *static_cast<bool*>(own->data) = true;
    uv_stop(own->loop);
  };
  uv_timer_start(timer, on_time, static_cast<uint64_t>(std::ceil(1000 * std::min(seconds, 1e9))), 0);
  while (!is_done() && !is_late) uv_run(event_loop(), UV_RUN_ONCE);
  close_handle(timer);
  return is_done();
}

}  // namespace clrun
