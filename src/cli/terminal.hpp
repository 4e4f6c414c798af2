#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "core/platform/streams.hpp"

namespace clrun {

enum class Style { bold, dim, good, warning, bad };

/// Where text for people goes: standard output, in colour if that is a terminal, with a line of progress below it.
class Terminal {
 public:
  /// A `silent` one prints nothing but progress, which goes to standard error.
  /// With a `transcript`, all lines go there, in colour.
  explicit Terminal(bool silent = false, std::string* transcript = nullptr);
  Terminal(const Terminal&) = delete;
  Terminal& operator=(const Terminal&) = delete;
  ~Terminal() { clear_progress(); }

  [[nodiscard]] std::string paint(Style style, std::string_view text) const;
  void line(std::string_view text);
  /// On standard error.
  void warn(std::string_view text);

  /// Replaces the line of progress. It shows only on a terminal, and only once the work has taken a while.
  void progress(std::string_view text);
  void clear_progress();
  [[nodiscard]] bool shows_progress() const { return interactive_; }

 private:
  void put_line(Stream stream, std::string_view text);

  bool silent_;
  std::string* transcript_;
  bool colour_;
  bool interactive_;
  bool showing_progress_ = false;
  double next_progress_;
};

/// Rows of cells as lines with aligned columns.
std::string table_text(const std::vector<std::vector<std::string>>& rows);

/// "[#####.....] 12/40, 9 s left"
std::string progress_bar(size_t done, size_t total, double seconds_left);

}  // namespace clrun
