#include "core/platform/streams.hpp"

#include <cstdio>

#ifdef _WIN32
#include "core/platform/windows/console.hpp"
#endif

namespace clrun {

std::string read_standard_input(size_t most) {
  std::string bytes(most, '\0');
  bytes.resize(std::fread(bytes.data(), 1, most, stdin));
  require_success(std::ferror(stdin) == 0, "read standard input");
  return bytes;
}

bool write_to(Stream stream, std::string_view text) {
#ifdef _WIN32
  if (is_terminal(stream)) return write_to_console(stream, text);
#endif
  std::FILE* file = stream == Stream::output ? stdout : stderr;
  return std::fwrite(text.data(), 1, text.size(), file) == text.size() && std::fflush(file) == 0;
}

void write_output(std::string_view text) {
  require_success(write_to(Stream::output, text), "write to standard output");
}

}  // namespace clrun
