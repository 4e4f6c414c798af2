#include "core/platform/streams.hpp"

#include <fcntl.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include <cstdio>
#include <filesystem>

namespace clrun {
namespace {

void redirect_output(const Descriptor& to) {
  (void)std::fflush(stdout);
  dup2(to.get(), STDOUT_FILENO);
}

Descriptor take_stream(int number) {
  Descriptor taken(fcntl(number, F_DUPFD_CLOEXEC, Descriptor::first_inherited));
  close(number);
  prepare_standard_streams();
  return taken;
}

}  // namespace

void prepare_standard_streams() {
  for (const int number : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO}) {
    if (fcntl(number, F_GETFD) < 0) open("/dev/null", O_RDONLY);
  }
}

Descriptor take_standard_input() { return take_stream(STDIN_FILENO); }
Descriptor take_standard_output() { return take_stream(STDOUT_FILENO); }

bool is_terminal(Stream stream) { return isatty(static_cast<int>(stream)) != 0; }

size_t terminal_width(Stream stream) {
  winsize size{};
  ioctl(static_cast<int>(stream), TIOCGWINSZ, &size);
  return size.ws_col > 0 ? size.ws_col : 80;
}

std::optional<std::string> file_of_output() {
  std::error_code unknown;
  const std::filesystem::path file = std::filesystem::canonical(path_of(Descriptor(dup(STDOUT_FILENO))), unknown);
  return std::filesystem::is_regular_file(file, unknown) ? std::optional(file.string()) : std::nullopt;
}

MutedOutput::MutedOutput() : saved_(dup(STDOUT_FILENO)) {
  redirect_output(Descriptor(open("/dev/null", O_WRONLY | O_CLOEXEC)));
}

MutedOutput::~MutedOutput() { redirect_output(saved_); }

std::string without_muted(std::string_view piece, bool& /*is_muted*/) { return std::string(piece); }

}  // namespace clrun
