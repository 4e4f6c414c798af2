#include "cli/terminal.hpp"

#include <fmt/core.h>

#include <array>

#include "core/base/clock.hpp"
#include "core/base/environment.hpp"
#include "core/base/text.hpp"
#include "report/formats.hpp"

namespace clrun {
namespace {

constexpr double seconds_before_progress = 1;
constexpr double seconds_between_progress = 0.1;

bool is_interactive(Stream stream) { return is_terminal(stream) && environment("TERM") != "dumb"; }

/// The width of a text, leaving colour codes aside.
size_t width_of(std::string_view text) {
  size_t width = 0;
  for (size_t i = 0; i < text.size(); ++i) {
    if (text[i] == '\033') {
      i = std::min(text.find('m', i), text.size());
    } else if ((text[i] & 0xC0) != 0x80) {
      ++width;
    }
  }
  return width;
}

}  // namespace

Terminal::Terminal(bool silent, std::string* transcript)
    : silent_(silent),
      transcript_(transcript),
      interactive_(is_interactive(Stream::errors)),
      next_progress_(now() + seconds_before_progress) {
  colour_ = transcript != nullptr || (is_interactive(Stream::output) && environment("NO_COLOR").empty());
}

std::string Terminal::paint(Style style, std::string_view text) const {
  constexpr std::array codes{"1", "2", "32", "33", "1;31"};
  return colour_ ? fmt::format("\033[{}m{}\033[0m", codes.at(static_cast<size_t>(style)), text) : std::string(text);
}

void Terminal::line(std::string_view text) {
  if (!silent_) put_line(Stream::output, text);
}

void Terminal::warn(std::string_view text) { put_line(Stream::errors, text); }

void Terminal::put_line(Stream stream, std::string_view text) {
  clear_progress();
  const std::string safe = (under_github_actions() ? without_workflow_commands(text) : std::string(text)) + "\n";
  if (transcript_ != nullptr) {
    *transcript_ += safe;
  } else {
    write_to(stream, safe);
  }
}

void Terminal::progress(std::string_view text) {
  if (!interactive_ || now() < next_progress_) return;
  next_progress_ = now() + seconds_between_progress;
  write_to(Stream::errors,
           fmt::format("\r{}\033[K", split(text, '\n')[0].substr(0, terminal_width(Stream::errors) - 1)));
  showing_progress_ = true;
}

void Terminal::clear_progress() {
  if (showing_progress_) write_to(Stream::errors, "\r\033[K");
  showing_progress_ = false;
}

std::string table_text(const std::vector<Strings>& rows) {
  std::vector<size_t> widths;
  for (const Strings& row : rows) {
    widths.resize(std::max(widths.size(), row.size()));
    for (size_t column = 0; column < row.size(); ++column)
      widths[column] = std::max(widths[column], width_of(row[column]));
  }
  return join(rows, "\n", [&](const Strings& row) {
    std::string line;
    for (size_t column = 0; column < row.size(); ++column)
      line += row[column] + std::string(widths[column] - width_of(row[column]) + 2, ' ');
    return line.substr(0, line.find_last_not_of(' ') + 1);
  });
}

std::string progress_bar(size_t done, size_t total, double seconds_left) {
  constexpr size_t width = 20;
  const size_t filled = std::min(width, width * done / std::max<size_t>(total, 1));
  return fmt::format("[{}{}] {}/{}{}", std::string(filled, '#'), std::string(width - filled, '.'), done, total,
                     done > 0 ? fmt::format(", {:.0f} s left", seconds_left) : "");
}

}  // namespace clrun
