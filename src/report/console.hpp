#pragma once

#include "protocol/device_info.hpp"
#include "protocol/report.hpp"
#include "report/terminal.hpp"

namespace clrun {

/// Shows results as they come. A case that passes among others takes one line; any other is shown in full.
class Console {
 public:
  Console(Terminal& terminal, bool verbose) : terminal_(terminal), verbose_(verbose) {}

  void show(const Result& result, bool among_others);
  /// The tables that a run of several cases ends with, and its failures last of all.
  void summarise(const std::vector<Result>& results);
  void show(const Tuning& tuning);
  void show(const std::vector<DeviceInfo>& devices);

 private:
  [[nodiscard]] std::string status_word(Status status) const;
  void field(std::string_view label, std::string_view text);
  void show_in_full(const Result& result);
  void show_bench(const Result& result);
  void show_devices_side_by_side(const std::vector<Result>& results);
  void show_bench_table(const std::vector<Result>& results);

  Terminal& terminal_;
  bool verbose_;
  std::string device_;  ///< The last that was named.
};

}  // namespace clrun
