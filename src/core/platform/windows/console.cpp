#include "core/platform/windows/console.hpp"

#include <uv.h>

#include <array>

namespace clrun {
namespace {

struct Consoles {
  Consoles() {
    uv_loop_init(&loop);
    // libuv then turns the codes into calls.
    uv_tty_set_vterm_state(UV_TTY_UNSUPPORTED);
    for (const Stream stream : {Stream::output, Stream::errors}) {
      if (is_terminal(stream)) uv_tty_init(&loop, &of(stream), static_cast<int>(stream), 0);
    }
  }

  uv_tty_t& of(Stream stream) { return each[stream == Stream::output ? 0 : 1]; }

  uv_loop_t loop{};
  std::array<uv_tty_t, 2> each{};
};

}  // namespace

bool write_to_console(Stream stream, std::string_view text) {
  static Consoles consoles;
  const uv_buf_t piece = uv_buf_init(const_cast<char*>(text.data()), static_cast<unsigned>(text.size()));
  return uv_try_write(reinterpret_cast<uv_stream_t*>(&consoles.of(stream)), &piece, 1) >= 0;
}

}  // namespace clrun
