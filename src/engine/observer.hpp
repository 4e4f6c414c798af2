#pragma once

#include <algorithm>

#include "core/protocol/report.hpp"

namespace clrun {

/// How far some work has got.
struct Progress {
  size_t done = 0;
  size_t total = 1;
  double seconds = 0;  ///< Since it began.
  double seconds_left = 0;
  std::string doing;

  /// If the rest goes at the same pace.
  static Progress at(size_t done, size_t total, double seconds, std::string doing) {
    const double each = seconds / static_cast<double>(std::max<size_t>(done, 1));
    return {done, total, seconds, each * static_cast<double>(total - std::min(total, done)), std::move(doing)};
  }
};

/// Hears of results as they come. All of them are also in the report that the engine returns.
class Observer {
 public:
  Observer() = default;
  Observer(const Observer&) = delete;
  Observer& operator=(const Observer&) = delete;
  virtual ~Observer() = default;

  /// Several times a second.
  virtual void on_progress(const Progress& /*progress*/) {}
  virtual void on_result(const Result& /*result*/, bool /*among_others*/) {}
  virtual void on_tuning(const Tuning& /*tuning*/) {}
  /// After the last of several results.
  virtual void on_end(const std::vector<Result>& /*results*/) {}
};

}  // namespace clrun
