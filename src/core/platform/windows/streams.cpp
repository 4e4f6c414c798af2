#include "core/platform/streams.hpp"

#include <fcntl.h>
#include <io.h>

#include <cstdio>

#include "core/platform/windows/handles.hpp"

namespace clrun {
namespace {

// A driver has a C library of its own, whose standard output cannot be redirected. So what it prints is only marked.
constexpr char muting = '\x0E';
constexpr char unmuting = '\x0F';
int open_mutings = 0;

HANDLE handle_of(Stream stream) {
  return GetStdHandle(stream == Stream::output ? STD_OUTPUT_HANDLE : STD_ERROR_HANDLE);
}

void mark_output(char mark) {
  (void)std::fputc(mark, stdout);
  (void)std::fflush(stdout);
}

}  // namespace

void prepare_standard_streams() {
  for (FILE* stream : {stdin, stdout, stderr}) _setmode(_fileno(stream), _O_BINARY);
}

Descriptor take_standard_input() { return Descriptor(_dup(_fileno(stdin))); }
Descriptor take_standard_output() { return Descriptor(_dup(_fileno(stdout))); }

bool is_terminal(Stream stream) {
  DWORD mode = 0;
  return GetConsoleMode(handle_of(stream), &mode);
}

size_t terminal_width(Stream stream) {
  CONSOLE_SCREEN_BUFFER_INFO console{};
  if (!GetConsoleScreenBufferInfo(handle_of(stream), &console)) return 80;
  return static_cast<size_t>(console.srWindow.Right - console.srWindow.Left + 1);
}

std::optional<std::string> file_of_output() {
  if (GetFileType(handle_of(Stream::output)) != FILE_TYPE_DISK) return std::nullopt;
  return path_of(take_standard_output());
}

MutedOutput::MutedOutput() {
  if (open_mutings++ == 0) mark_output(muting);
}

MutedOutput::~MutedOutput() {
  if (--open_mutings == 0) mark_output(unmuting);
}

std::string without_muted(std::string_view piece, bool& is_muted) {
  std::string kept;
  for (const char c : piece) {
    is_muted |= c == muting;
    if (!is_muted && c != '\r') kept += c;
    is_muted &= c != unmuting;
  }
  return kept;
}

}  // namespace clrun
