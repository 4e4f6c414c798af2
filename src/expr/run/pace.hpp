#pragma once

#include <functional>
#include <string>

namespace clrun {

/// Work that is going to take more than this is announced.
constexpr double long_wait_seconds = 10;
using Announce = std::function<void(double seconds, const std::string& reason)>;

/// Announces a long run from how its first values went. No estimate knows the length of a loop, or of a range that
/// depends on data.
class Pace {
 public:
  /// `announce` may be null.
  Pace(const Announce* announce, size_t values);
  /// For one thread to call, which stands for all.
  void count(size_t values);

 private:
  const Announce* announce_;
  double start_;
  size_t total_;
  size_t done_ = 0;
};

}  // namespace clrun
