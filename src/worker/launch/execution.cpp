#include "worker/launch/execution.hpp"

#include <algorithm>

#include "core/base/limits.hpp"
#include "expr/evaluate.hpp"
#include "job/cases.hpp"

namespace clrun {
namespace {

constexpr size_t default_while_limit = 100'000;
constexpr size_t most_steps_noted = 1'000'000;

}  // namespace

Execution::Execution(const Setup& setup, PoisonLedger poison)
    : ledger(std::move(poison)),
      buffers(setup.session.device, setup.timeline, setup.fill, ledger),
      launcher(setup, buffers),
      setup_(setup),
      scope_(scope_of(setup.job, setup.params)) {
  setup.session.builds.start_run();
  // Outside checks, the before of a buffer is what the host put there.
  scope_.contents = [this](const std::string& name, Moment moment) {
    if (moment == Moment::after) launcher.flow.note_steering(buffers[name]);
    return moment == Moment::before ? buffers[name].host_put : buffers.current(buffers[name]);
  };
  Strings swapped;
  for_each_step(setup.job.steps, [&](const Step& step) {
    if (const auto* swap = std::get_if<step::Swap>(&step.action))
      swapped.insert(swapped.end(), {swap->first, swap->second});
  });
  Strings shared;
  for (const BufferSpec& spec : setup.job.buffers) {
    if (!spec.shares.empty()) shared.push_back(spec.shares);
  }
  for (const BufferSpec& spec : setup.job.buffers) {
    Placement placement = spec.placement;
    // Swapped buffers take each other's roles.
    if (contains(swapped, spec.name)) placement.access = Access::read_write;
    placement.holds_images = contains(shared, spec.name) || (!shared.empty() && contains(swapped, spec.name));
    buffers.create(spec, placement, scope_);
    scope_.buffers.push_back(spec.name);
  }
}

bool Execution::run(StepHooks& hooks) {
  hooks_ = &hooks;
  if (setup_.job.steps.empty()) launcher.builder.build(setup_.job.program, setup_.params);
  return take(setup_.job.steps);
}

void Execution::replay(const Constants& params, bool inspect_guards) {
  hooks_ = nullptr;
  launcher.follows_flow = false;
  inspects_guards_ = inspect_guards;
  turns_ = 0;
  scope_.constants = params;
  take(setup_.job.steps);
}

void Execution::follow(const Execution& leader, StepHooks& hooks) {
  if (leader.steps_taken_ > leader.taken_.size()) refuse("the job takes more than {} steps", most_steps_noted);
  hooks_ = &hooks;
  launcher.builder.built.insert(leader.launcher.builder.built.begin(), leader.launcher.builder.built.end());
  for (; steps_taken_ < leader.taken_.size(); ++steps_taken_) {
    const auto& [step, variables] = leader.taken_[steps_taken_];
    scope_.constants = setup_.params;
    for (const Constant& variable : variables) scope_.constants.push_back(variable);
    std::visit([&, &location = step->location](const auto& action) { this->take(action, location); }, step->action);
  }
}

void Execution::note_taken(const Step& step) {
  const bool changes_buffers = std::holds_alternative<step::Launch>(step.action) ||
                               std::holds_alternative<step::Set>(step.action) ||
                               std::holds_alternative<step::Swap>(step.action);
  if (hooks_ == nullptr || !changes_buffers || ++steps_taken_ > most_steps_noted) return;
  const auto variables = std::span(scope_.constants.items()).subspan(setup_.params.size());
  taken_.push_back({&step, {variables.begin(), variables.end()}});
}

bool Execution::take(const Steps& steps) {
  return std::ranges::all_of(steps, [&](const Step& step) {
    if (step.condition && !evaluate_condition(*step.condition, scope_)) return true;
    note_taken(step);
    return std::visit([&](const auto& action) { return this->take(action, step.location); }, step.action);
  });
}

bool Execution::take(const step::Launch& launch, const Location& /*location*/) {
  if (hooks_ != nullptr) hooks_->before_launch(launch);
  const LaunchResult& result = launcher.launch(launch, scope_, inspects_guards_, open_loops_ == 0);
  if (hooks_ != nullptr) hooks_->after_launch(launch, result);
  return true;
}

bool Execution::take(const step::Set& set, const Location& /*location*/) {
  if (hooks_ != nullptr) hooks_->before_set(buffers[set.buffer]);
  buffers.set(set, scope_);
  return true;
}

bool Execution::take(const step::Swap& swap, const Location& location) {
  location.blame([&] { buffers.swap(swap); });
  return true;
}

void Execution::count_turn(const Location& location) {
  if (++turns_ > limits::step_turns)
    location.refuse("the job's loops take more than {} turns, the limit", limits::step_turns);
}

bool Execution::take(const step::For& loop, const Location& location, size_t range) {
  if (range == loop.ranges.children.size()) return take(loop.steps);
  const Syntax& bounds = loop.ranges[range];
  const Cell first = evaluate_as(bounds[0], scope_, Scalar::i64).cell;
  const Cell end = evaluate_as(bounds[1], scope_, Scalar::i64).cell;
  if (Wide{end} - first > limits::step_turns)
    bounds.site.refuse("this loop has {} turns; the limit is {}", Wide{end} - first, limits::step_turns);
  bool passing = true;
  for (Cell value = first; passing && value < end; ++value) {
    count_turn(location);
    scope_.constants.push_back({bounds.text, Number::integer(value)});
    const int goes_on = value + 1 < end ? 1 : 0;
    open_loops_ += goes_on;
    passing = take(loop, location, range + 1);
    open_loops_ -= goes_on;
    scope_.constants.pop_back();
  }
  return passing;
}

bool Execution::take(const step::While& loop, const Location& location) {
  const size_t limit = loop.limit ? evaluate_size(*loop.limit, scope_, "\"limit\"") : default_while_limit;
  for (size_t turn = 0; evaluate_condition(loop.condition, scope_); ++turn) {
    if (turn == limit)
      throw loop.condition.site.error(
          Status::failed, fmt::format("this still holds after {}, the loop's \"limit\"", counted(limit, "turn")));
    count_turn(location);
    ++open_loops_;
    const bool passing = take(loop.steps);
    --open_loops_;
    if (!passing) return false;
  }
  return true;
}

bool Execution::take(const step::Group& group, const Location& /*location*/) { return take(group.steps); }

bool Execution::take(const step::Expect& expect, const Location& /*location*/) {
  return hooks_ == nullptr || hooks_->expect(expect.checks);
}

}  // namespace clrun
