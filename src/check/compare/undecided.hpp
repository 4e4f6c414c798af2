#pragma once

#include <optional>

#include "check/compare/sample.hpp"
#include "core/base/bitmap.hpp"

namespace clrun {

/// The values of a claim whose passing would prove nothing.
class Undecided {
 public:
  explicit Undecided(const PreparedCheck& subject) : subject_(subject) {}

  void add(size_t value);
  /// Adds those that a sample has found, and where a stated tolerance may be too wide for others, those too.
  void add_sampled(const CheckSample& sample);
  [[nodiscard]] uint64_t count_without(const Bitmap& wrong, const Bitmap& rounded) const;

 private:
  void add_too_widely_tolerated(const CheckSample& sample);

  const PreparedCheck& subject_;
  std::optional<Bitmap> values_;  ///< Most checks have none.
};

}  // namespace clrun
