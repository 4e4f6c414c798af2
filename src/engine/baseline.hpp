#pragma once

#include <map>

#include "report/report.hpp"

namespace clrun {

/// Compares timings with those of an earlier report.
class Baseline {
 public:
  /// `threshold` is the slowdown that is tolerated, as a fraction.
  Baseline(const std::string& path, double threshold);

  /// True if a result looks slower and should be measured again before it is accused. Otherwise the result has been
  /// given its comparison, and its slowdown if every measurement was slower.
  bool wants_another_measurement(Result& result);

 private:
  [[nodiscard]] const Result* counterpart(Result& result) const;

  std::string path_;
  Report earlier_;
  double threshold_;
  std::map<size_t, int> slow_measurements_;
};

/// Whether `now` is slower than `then` by more than the threshold and more than the noise of either explains.
bool is_slower(const Timing& now, const Timing& then, double threshold);

}  // namespace clrun
