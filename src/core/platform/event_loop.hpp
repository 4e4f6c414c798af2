#pragma once

#include <uv.h>

#include <functional>
#include <string>
#include <system_error>

// libuv's loop, for this folder alone. Each thread has its own, which runs only while something is waited for.
namespace clrun {

uv_loop_t* event_loop();

/// For what a call of libuv has returned.
std::system_error error_of(int problem, const std::string& doing);

/// Runs the loop until `is_done`, but for no longer than `seconds`.
bool run_until(const std::function<bool()>& is_done, double seconds);

/// Closes a handle that was made by `new`. libuv has it deleted once it is done with it.
template <class Handle>
void close_handle(Handle* handle) {
  uv_close(reinterpret_cast<uv_handle_t*>(handle),
           [](uv_handle_t* closed) { delete reinterpret_cast<Handle*>(closed); });
  uv_run(event_loop(), UV_RUN_NOWAIT);
}

}  // namespace clrun
