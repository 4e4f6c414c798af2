#include "worker/device/oclgrind_log.hpp"

#include <algorithm>
#include <charconv>
#include <utility>

#include "core/base/files.hpp"
#include "core/base/limits.hpp"
#include "core/base/text.hpp"

namespace clrun {
namespace {

constexpr size_t none = std::string_view::npos;
constexpr std::string_view fatal = "OCLGRIND FATAL ERROR";

uint64_t number_after(std::string_view text, std::string_view label, int base = 10) {
  uint64_t number = 0;
  if (const size_t at = text.find(label); at != none)
    std::from_chars(text.data() + at + label.size(), text.data() + text.size(), number, base);
  return number;
}

/// "Invalid read of size 4 at global memory address 0x1000000000040"
void read_heading(std::string_view text, OclgrindMessage& message) {
  message.heading = lowercase(text.substr(0, text.find(" address 0x")));
  if (text.find("global memory address 0x") != none)
    message.address = OclgrindMessage::Address::of(number_after(text, "0x", 16));
}

void read_detail(std::string_view text, OclgrindMessage& message) {
  if (text.starts_with("Kernel:")) message.kernel = trim(text.substr(7));
  if (text.starts_with("When creating kernel '")) message.kernel = split(text, '\'')[1];
  if (message.instruction.empty() && text.find("!dbg") != none) message.instruction = text;
  // "At line 3 (column 8) of input.cl:"
  if (const size_t of = text.find(") of "); text.starts_with("At line ") && of != none)
    message.places.insert({std::string(text.substr(of + 5, text.size() - of - 6)), number_after(text, "At line "),
                           number_after(text, "(column ")});
}

struct LogReader {
  size_t read = 0;
  std::string heard;
  bool is_cut_short = false;

  void catch_up(bool hears) {
    const std::string whole = read_file(oclgrind_log_path(), limits::buffer_bytes);
    if (hears) heard += std::string_view(whole).substr(read);
    read = whole.size();
    is_cut_short = whole.find("\nOclgrind: ") != none;
  }
};

LogReader& log_reader() {
  static LogReader reader;
  return reader;
}

}  // namespace

OclgrindMessage::Address OclgrindMessage::Address::of(uint64_t pointer) {
  // A pointer is a buffer's number above an offset of this many bits. An offset below 0 borrows from the number.
  constexpr unsigned offset_bits = 48;
  const uint64_t buffer = (pointer + (uint64_t{1} << (offset_bits - 1))) >> offset_bits;
  return {buffer, static_cast<int64_t>(pointer - (buffer << offset_bits))};
}

std::string oclgrind_log_path() {
  static const Descriptor log = memory_file();
  return path_of(log);
}

UnheardFindings::UnheardFindings(bool is_wanted) : is_wanted_(is_wanted) {
  if (is_wanted_) log_reader().catch_up(true);
}

UnheardFindings::~UnheardFindings() {
  if (is_wanted_) log_reader().catch_up(false);
}

OclgrindLog read_oclgrind_log() {
  LogReader& reader = log_reader();
  reader.catch_up(true);
  OclgrindLog log = parse_oclgrind_log(std::exchange(reader.heard, ""));
  log.is_cut_short = reader.is_cut_short;
  return log;
}

OclgrindLog parse_oclgrind_log(std::string_view lines) {
  OclgrindLog log;
  std::vector<OclgrindMessage>& messages = log.messages;
  for (const std::string_view line : split(lines, '\n')) {
    const std::string_view text = trim(line);
    if (text.empty() || line.starts_with("Oclgrind: ")) continue;
    if (line.starts_with(fatal)) {
      messages.emplace_back().failed_in = text.substr(fatal.size());
    } else if (!messages.empty() && !messages.back().failed_in.empty() && messages.back().heading.empty()) {
      messages.back().heading = text;
    } else if (!messages.empty() && (line[0] == '\t' || line.starts_with("When creating"))) {
      read_detail(text, messages.back());
    } else {
      read_heading(text, messages.emplace_back());
    }
  }
  return log;
}

}  // namespace clrun
