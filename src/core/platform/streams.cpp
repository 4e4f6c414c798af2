#include "core/platform/streams.hpp"

#include <cstdio>

namespace clrun {

std::string read_standard_input(size_t most) {
  std::string bytes(most, '\0');
  bytes.resize(std::fread(bytes.data(), 1, most, stdin));
  require_success(std::ferror(stdin) == 0, "read standard input");
  return bytes;
}

void write_output(std::string_view text) {
  require_success(std::fwrite(text.data(), 1, text.size(), stdout) == text.size() && std::fflush(stdout) == 0,
                  "write to standard output");
}

}  // namespace clrun
