#include "engine/tune/tuning_space.hpp"

#include <algorithm>
#include <bit>
#include <numeric>

namespace clrun {
namespace {

constexpr size_t largest_group = 1024;

/// The divisors of a global size; where they are many, the round ones.
Shape local_choices(size_t global) {
  constexpr size_t many = 16;
  Shape choices;
  for (size_t extent = 1; extent <= largest_group; ++extent) {
    if (global % extent == 0) choices.push_back(extent);
  }
  if (choices.size() > many)
    std::erase_if(choices,
                  [](size_t extent) { return !std::has_single_bit(extent) && extent % 10 != 0 && extent % 16 != 0; });
  return choices;
}

void add_local(const Shape& local, Settings& settings) {
  for (size_t axis = 0; axis < local.size(); ++axis)
    settings.push_back({fmt::format("local_{}", "xyz"[axis]), std::to_string(local[axis])});
}

}  // namespace

TuningSpace::TuningSpace(const LoadedJob& loaded, const Result& own) : loaded_(loaded) {
  for (const Axis& axis : loaded.job->tune) {
    if (find_named(loaded.fixed, axis.name) != nullptr) continue;
    axes_.push_back(&axis);
    own_.push_back(*find_named(own.params, axis.name));
  }
  if (!loaded.job->tune.empty()) return;
  if (own.launches.empty()) refuse("{} launches nothing, so there is nothing to tune", loaded.path);
  Shape common = own.launches[0].global;
  for (const LaunchResult& launch : own.launches) {
    if (launch.global.size() != common.size())
      refuse("the launches of {} differ in their dimensions, so no one local size fits; give it \"tune\" params",
             loaded.path);
    std::ranges::transform(common, launch.global, common.begin(), [](size_t a, size_t b) { return std::gcd(a, b); });
  }
  std::ranges::transform(common, std::back_inserter(local_choices_), local_choices);
  const auto is_as_first = [&](const LaunchResult& launch) { return launch.local == own.launches[0].local; };
  if (std::ranges::all_of(own.launches, is_as_first)) own_local_ = own.launches[0].local;
  add_local(own_local_, own_);
}

Case TuningSpace::case_at(const Point& point) const {
  Overrides overrides = loaded_.fixed;
  for (size_t axis = 0; axis < axes_.size(); ++axis)
    overrides.push_back({axes_[axis]->name, axes_[axis]->values[point[axis]]});
  return case_of(*loaded_.job, overrides);
}

Shape TuningSpace::local_at(const Point& point) const {
  Shape local;
  for (const Shape& choices : local_choices_) local.push_back(choices[point[local.size()]]);
  return local;
}

SearchSpace TuningSpace::search_space() const {
  SearchSpace space;
  for (const Axis* axis : axes_) space.extents.push_back(axis->values.size());
  for (const Shape& choices : local_choices_) space.extents.push_back(choices.size());
  space.is_valid = [this](const Point& point) {
    const Shape local = local_at(point);
    return local.empty() ? meets_constraints(*loaded_.job, case_at(point))
                         : std::accumulate(local.begin(), local.end(), size_t{1}, std::multiplies()) <= largest_group;
  };
  return space;
}

PlannedCase TuningSpace::plan(const Point& point, Options options, const std::string& device) const {
  if (!local_choices_.empty()) options.run.local = local_at(point);
  for (const Axis* axis : axes_) options.run.tuned.push_back(axis->name);
  return plan_case(loaded_, case_at(point), options, device);
}

Settings TuningSpace::settings_of(const Point& point) const {
  Settings settings;
  const Case chosen = case_at(point);
  for (const Axis* axis : axes_) settings.push_back(setting_of(axis->name, *loaded_.job, chosen));
  add_local(local_at(point), settings);
  return settings;
}

std::string TuningSpace::options_for(const Point& point) const {
  return local_choices_.empty() ? set_options(settings_of(point)) : local_option(local_at(point));
}

}  // namespace clrun
