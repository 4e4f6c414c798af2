#pragma once

#include <set>

#include "cli/command.hpp"
#include "cli/terminal.hpp"
#include "engine/observer.hpp"

namespace clrun {

/// Shows results as they come. A case that passes among others takes one line; any other is shown in full.
class Console : public Observer {
 public:
  explicit Console(const Command& command, std::string* transcript = nullptr)
      : command_(command), terminal_(command.json, transcript) {}

  void on_progress(const Progress& progress) override;
  void on_result(const Result& result, bool among_others) override;
  void on_tuning(const Tuning& tuning) override;
  /// The tables that a run of several cases ends with, and its failures last of all.
  void on_end(const std::vector<Result>& results) override;

  /// On standard error, so also beside --json.
  void on_warning(const std::string& warning) override;
  /// A terminal gets a line of progress. A log gets a line now and then.
  void on_build(const std::string& activity, double seconds) override;
  void say(Style style, std::string_view text) { terminal_.line(terminal_.paint(style, text)); }
  void show(const std::vector<DeviceInfo>& devices);

 private:
  [[nodiscard]] std::string status_word(Status status) const;
  void field(std::string_view label, std::string_view text);
  void show(const Result& result, bool among_others);
  void show_in_full(const Result& result);
  void show_remarks(Strings warnings, Strings notes, bool only_new);
  void show_bench(const Result& result);
  void show_devices_side_by_side(const std::vector<Result>& results);
  void show_bench_table(const std::vector<Result>& results);

  const Command& command_;
  Terminal terminal_;
  double next_build_line_ = 0;
  std::string device_;          ///< The last that was named.
  std::string job_;             ///< Of the last result.
  std::set<std::string> said_;  ///< Of that job.
};

}  // namespace clrun
