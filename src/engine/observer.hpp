#pragma once

#include <algorithm>

#include "report/report.hpp"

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
  /// Each of the workers' warnings once, as it comes.
  virtual void on_warning(const std::string& /*warning*/) {}
  /// Several times a second: what a worker is building, and for how long it has been.
  virtual void on_build(const std::string& /*activity*/, double /*seconds*/) {}
  virtual void on_result(const Result& /*result*/, bool /*among_others*/) {}
  virtual void on_tuning(const Tuning& /*tuning*/) {}
  /// After the last of several results.
  virtual void on_end(const std::vector<Result>& /*results*/) {}
};

}  // namespace clrun
