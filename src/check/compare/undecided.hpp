#pragma once

#include <optional>

#include "core/base/bitmap.hpp"
#include "check/compare/survey.hpp"

namespace clrun {

/// The values of a claim whose passing would prove nothing.
class Undecided {
 public:
  explicit Undecided(const Subject& subject) : subject_(subject) {}

  void add(size_t value);
  /// Adds those that a survey has found, and where a stated tolerance may be too wide for others, those too.
  void add_surveyed(const Survey& survey);
  [[nodiscard]] uint64_t count_without(const Bitmap& wrong, const Bitmap& rounded) const;

 private:
  void add_too_widely_tolerated(const Survey& survey);

  const Subject& subject_;
  std::optional<Bitmap> values_;  ///< Most checks have none.
};

}  // namespace clrun
