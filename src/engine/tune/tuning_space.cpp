#include "engine/tune/tuning_space.hpp"

#include <algorithm>
#include <bit>
#include <numeric>

#include "expr/evaluate.hpp"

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
  // A text may be part of any constraint.
  if (std::ranges::none_of(axes_, [&](const Axis* axis) { return loaded.job->params.find(axis->name)->is_text(); })) {
    for (const Syntax& constraint : loaded.job->constraints) add_early_test(constraint);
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
  for (size_t axis = 0; axis < std::min(axes_.size(), point.size()); ++axis)
    overrides.push_back({axes_[axis]->name, axes_[axis]->values[point[axis]]});
  return case_of(*loaded_.job, overrides);
}

Shape TuningSpace::local_at(const Point& point) const {
  Shape local;
  for (size_t axis = 0; axis < std::min(local_choices_.size(), point.size()); ++axis)
    local.push_back(local_choices_[axis][point[axis]]);
  return local;
}

size_t TuningSpace::axes_needed_by(const Syntax& syntax, Strings& followed) const {
  const Job& job = *loaded_.job;
  size_t needed = 0;
  for (const Syntax& child : syntax.children) needed = std::max(needed, axes_needed_by(child, followed));
  const auto axis = std::ranges::find(axes_, syntax.text, &Axis::name);
  if (axis != axes_.end()) needed = std::max(needed, static_cast<size_t>(axis - axes_.begin()) + 1);
  if (contains(followed, syntax.text)) return needed;
  followed.push_back(syntax.text);
  if (const Param* param = job.params.find(syntax.text))
    needed = std::max(needed, axes_needed_by(param->value, followed));
  if (const Function* function = job.functions.find(syntax.text))
    needed = std::max(needed, axes_needed_by(function->body, followed));
  for (const Syntax& value : axis != axes_.end() ? (*axis)->values : std::vector<Syntax>())
    needed = std::max(needed, axes_needed_by(value, followed));
  return needed;
}

void TuningSpace::add_early_test(const Syntax& constraint) {
  if (constraint.is(Syntax::Kind::binary, "&&")) {
    for (const Syntax& part : constraint.children) add_early_test(part);
  } else {
    Strings followed;
    early_tests_.emplace(axes_needed_by(constraint, followed), &constraint);
  }
}

bool TuningSpace::meets_constraints_so_far(const Point& start) const {
  const Job& job = *loaded_.job;
  if (start.size() == axes_.size()) return job.constraints.empty() || meets_constraints(job, case_at(start));
  const auto [first, end] = early_tests_.equal_range(start.size());
  if (first == end) return true;
  try {
    const Scope scope = scope_of(job, case_at(start).params);
    return std::all_of(first, end, [&](const auto& test) { return evaluate_condition(*test.second, scope); });
  } catch (const Error&) {
    // It may rely on an earlier constraint, or another param on an axis that is still open.
    return true;
  }
}

SearchSpace TuningSpace::search_space() const {
  SearchSpace space;
  for (const Axis* axis : axes_) space.extents.push_back(axis->values.size());
  for (const Shape& choices : local_choices_) space.extents.push_back(choices.size());
  space.allows = [this](const Point& start) {
    if (local_choices_.empty()) return meets_constraints_so_far(start);
    const Shape local = local_at(start);
    return std::accumulate(local.begin(), local.end(), size_t{1}, std::multiplies()) <= largest_group;
  };
  return space;
}

PlannedCase TuningSpace::plan(const Point& point, Options options) const {
  if (!local_choices_.empty()) options.run.local = local_at(point);
  for (const Axis* axis : axes_) options.origin.tuned.push_back(axis->name);
  return plan_case(loaded_, case_at(point), options);
}

Settings TuningSpace::settings_of(const Point& point) const {
  Settings settings;
  const Case chosen = case_at(point);
  for (const Axis* axis : axes_) settings.push_back(setting_of(axis->name, *loaded_.job, chosen));
  add_local(local_at(point), settings);
  return settings;
}

std::string TuningSpace::options_for(const Point& point) const {
  return words_for(local_choices_.empty() ? CaseOptions{.set = settings_of(point)}
                                          : CaseOptions{.local = local_at(point)});
}

std::string TuningSpace::own_options() const {
  return words_for(axes_.empty() ? CaseOptions{.local = own_local_} : CaseOptions{.set = own_});
}

std::vector<SweptSize> swept_sizes(const LoadedJob& loaded) {
  const Job& job = *loaded.job;
  std::vector<Axis> axes = job.sweep;
  std::erase_if(axes, [&](const Axis& axis) { return find_named(job.tune, axis.name) != nullptr; });
  if (std::ranges::any_of(axes, [&](const Axis& axis) { return find_named(loaded.fixed, axis.name) != nullptr; }))
    return {};
  const auto size_of = [&](const Case& chosen) {
    Settings size;
    for (const Axis& axis : axes) size.push_back(setting_of(axis.name, job, chosen));
    return size;
  };
  const Settings own = size_of(case_of(job, loaded.fixed));
  std::vector<SweptSize> sizes;
  // Another variant may meet the constraints where the job's own params do not.
  Job unconstrained = job;
  unconstrained.constraints.clear();
  for (const Case& chosen : cases_of(unconstrained, axes, loaded.fixed)) {
    if (size_of(chosen) == own) continue;
    SweptSize& each = sizes.emplace_back(SweptSize{loaded, size_of(chosen)});
    std::ranges::copy(overrides_from(job, each.size), std::back_inserter(each.job.fixed));
  }
  return sizes;
}

}  // namespace clrun
