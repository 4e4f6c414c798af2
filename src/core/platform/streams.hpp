#pragma once

#include <functional>
#include <optional>
#include <string>

#include "core/platform/descriptor.hpp"

namespace clrun {

enum class Stream { output = 1, errors = 2 };

/// If standard input, output or error is closed, the next file would take its number and be written to. This gives that
/// number to one on which writing fails as it did. On Windows it has them pass bytes as they are.
void prepare_standard_streams();

/// Up to its end, or `most` bytes.
std::string read_standard_input(size_t most);
// For a process that talks with its parent through these. Its children do not get them, and nothing is printed there.
Descriptor take_standard_input();
Descriptor take_standard_output();

/// At once. The text is UTF-8, and may have ANSI codes for a terminal. False if it could not be written.
bool write_to(Stream stream, std::string_view text);
/// The same to standard output, but a failure is thrown.
void write_output(std::string_view text);

bool is_terminal(Stream stream);
/// In characters.
size_t terminal_width(Stream stream);
/// The file that standard output goes to, if it is one.
std::optional<std::string> file_of_output();

/// During its life, what this process prints to standard output is dropped.
class MutedOutput {
 public:
  MutedOutput();
  MutedOutput(const MutedOutput&) = delete;
  MutedOutput& operator=(const MutedOutput&) = delete;
  ~MutedOutput();

 private:
  Descriptor saved_;
};

/// Where a MutedOutput can only mark what is to be dropped, this drops it from a piece of what a child has printed.
std::string without_muted(std::string_view piece, bool& is_muted);

}  // namespace clrun
