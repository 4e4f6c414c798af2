#pragma once

#include <map>

#include "engine/selection.hpp"
#include "engine/tune/search.hpp"

namespace clrun {

/// What --tune may vary in a job: its "tune" params or, if it has none, the local size of its launches.
class TuningSpace {
 public:
  /// `own` is the result of the job as it is, which shows its launches.
  TuningSpace(const LoadedJob& loaded, const Result& own);

  [[nodiscard]] SearchSpace search_space() const;
  [[nodiscard]] PlannedCase plan(const Point& point, Options options) const;
  [[nodiscard]] Settings settings_of(const Point& point) const;
  /// What to add to a command line to run that point.
  [[nodiscard]] std::string options_for(const Point& point) const;
  /// The same two for the job's own params.
  [[nodiscard]] Settings own_settings() const { return own_; }
  [[nodiscard]] std::string own_options() const;

 private:
  // These two also take the start of a point.
  [[nodiscard]] Case case_at(const Point& point) const;
  [[nodiscard]] Shape local_at(const Point& point) const;

  /// How many of the axes, from the first on, must have their values for an expression to have its own.
  size_t axes_needed_by(const Syntax& syntax, Strings& followed) const;
  void add_early_test(const Syntax& constraint);
  [[nodiscard]] bool meets_constraints_so_far(const Point& start) const;

  const LoadedJob& loaded_;
  std::vector<const Axis*> axes_;
  std::vector<Shape> local_choices_;
  std::multimap<size_t, const Syntax*> early_tests_;  ///< Parts of the constraints, by the axes that they need.
  Settings own_;
  Shape own_local_;  ///< Empty unless the local size is tuned, and the job gives every launch the same.
};

/// A job with the params of one case of its sweep.
struct SweptSize {
  LoadedJob job;
  Settings size;
};

/// Those that differ from the job's own params in what is not tuned. There are none if --set has chosen a size.
std::vector<SweptSize> swept_sizes(const LoadedJob& loaded);

}  // namespace clrun
