#include "check/tolerance/repeat.hpp"

#include <algorithm>
#include <unordered_set>

#include "check/tolerance/exactness.hpp"
#include "check/tolerance/least.hpp"
#include "check/tolerance/repeat_state.hpp"
#include "expr/route.hpp"

namespace clrun {
namespace {

class RepeatedReference : public Reference {
 public:
  RepeatedReference(Evaluator& evaluator, const Claim& claim, const Check& check, const Scope& scope,
                    const KernelMath& math, size_t steps)
      : evaluator_(evaluator),
        graph_(evaluator.graph),
        claim_(claim),
        start_(start_of(check, scope, claim.target->contents->name)),
        state_(std::make_shared<RepeatState>(*start_, 1)),
        steps_(steps),
        step_claim_(lower_step(check, scope)),
        model_{Precision(step_claim_, math), {}} {
    step_ = {step_claim_.space, step_claim_.where, step_claim_.target->index, step_claim_.target->leaf, {}};
    for (size_t lane = 0; lane < claim.left.size(); ++lane) {
      step_.values.push_back(sides_of(graph_, step_claim_, lane, false, {}).want);
      least_tolerances.push_back(steps == 0 ? 0 : least_tolerance(graph_, model_, step_.values[lane]));
    }
    describe_behaviour();
    const ContentsPtr end = evolve(step_, {}, graph_.integer(0), Faults::stop);
    for (size_t lane = 0; lane < claim.left.size(); ++lane) {
      Sides& sides = lanes.emplace_back(sides_of(graph_, claim, lane, false, {}));
      sides.want = element_of(end, graph_.integer(0), lane);
    }
  }

  Refs in_runs(const RunSet& set, Ref run) override {
    const Ref copy = graph_.subtract(run, graph_.integer(set.first));
    const ContentsPtr ends = ends_of(set, run, copy);
    Refs outputs;
    for (size_t lane = 0; lane < lanes.size(); ++lane) {
      const Ref value = element_of(ends, copy, lane);
      outputs.insert(outputs.end(), {value, behaviour.decides ? value : lanes[lane].want});
    }
    return outputs;
  }

  /// A rounding run allows twice its deviation. With a literal such as 0.2f, that is most of what a kernel is off by.
  Refs floors_of(size_t lane) override {
    if (behaviour.is_exact || behaviour.decides || !lanes[lane].is_real()) return {};
    const Ref rounded = in_runs({RunKind::rounding, runs::as_written, 1}, graph_.integer(runs::as_written))[2 * lane];
    return {graph_.multiply(graph_.real(2), graph_.abs(graph_.subtract(rounded, lanes[lane].want)))};
  }

  double cost_of_run(size_t positions) override { return fixed_cost() + static_cast<double>(positions); }

  [[nodiscard]] double fixed_cost() const override {
    constexpr double noise_costs = 4;
    return (noise_costs * step_cost_ + static_cast<double>(state_->layout.values())) * static_cast<double>(steps_);
  }

  [[nodiscard]] double most_runs_at_once() const override {
    constexpr double most_bytes = 1 << 22;
    return std::clamp<double>(most_bytes / static_cast<double>(state_->layout.bytes() + 1), 1, runs::further.count);
  }

  Refs without(const Contents& input) override {
    Store blind = step_;
    blind.values = with_loads_replaced(
        graph_, step_.values, [&](Ref load) { return load->contents.get() == &input; }, 0);
    const ContentsPtr end = evolve(blind, {}, graph_.integer(0), Faults::ignore);
    Refs ends;
    for (size_t lane = 0; lane < lanes.size(); ++lane) ends.push_back(element_of(end, graph_.integer(0), lane));
    return ends;
  }

 private:
  static ContentsPtr start_of(const Check& check, const Scope& scope, const std::string& target) {
    ContentsPtr start = scope.contents(target, Moment::before);
    if (!start) {
      check.that.site.refuse(
          "\"repeat\" starts from what the host put into {}, which is an output; give it an initialiser", target);
    }
    return start;
  }

  Claim lower_step(const Check& check, const Scope& scope) {
    Scope stepping = scope;
    stepping.contents = [&](const std::string& name, Moment moment) {
      return name == start_->name && moment == Moment::before ? state_ : scope.contents(name, moment);
    };
    return lower_claim(check, stepping, graph_, [this](Ref end) { return Evaluator(graph_).evaluate(end); });
  }

  void describe_behaviour() {
    Refs roots = step_.values;
    roots.push_back(step_.where);
    behaviour = behaviour_of(graph_, model_, roots);
    behaviour.format = behaviour_of(graph_, model_, step_.values).format;
    behaviour.is_exact &= state_->step == 0 && state_->stored_as.value_or(behaviour.format) >= behaviour.format;
    behaviour.format =
        std::min(behaviour.format, state_->step > 0 ? Scalar::f16 : state_->stored_as.value_or(Scalar::f64));
    behaviour.iterates = true;
    // The state itself errs, so a decision on it does, however plain.
    std::unordered_set<Ref> reading_state;
    for (const Ref node : behaviour.is_exact ? Refs() : nodes_under(roots)) {
      const auto reads_state = [&](Ref arg) { return reading_state.contains(arg); };
      if (node->contents != state_ && std::ranges::none_of(node->args, reads_state)) continue;
      reading_state.insert(node);
      behaviour.decides |= may_jump(model_.precision, node);
    }
    behaviour.decides_often = behaviour.decides;
  }

  Ref element_of(const ContentsPtr& states, Ref copy, size_t lane) {
    const Ref first = graph_.multiply(copy, graph_.size(start_->layout.count()));
    return graph_.load(states, graph_.add(first, claim_.target->index), claim_.left[lane].node->leaf());
  }

  /// The end states of some runs. They are kept while there is room, since the next pairs will want them too.
  ContentsPtr ends_of(const RunSet& set, Ref run, Ref copy) {
    constexpr size_t most_kept = size_t{1} << 29;
    const std::pair key{set.first, set.count};
    if (const auto known = ends_.find(key); known != ends_.end()) return known->second;
    Noise noise(graph_, model_, set.kind, run);
    const Scalar usual = model_.precision.usual();
    Store noisy{step_.space, noise.value(step_.where, usual), step_.index, step_.leaf, {}};
    for (const Ref lane : step_.values) {
      const Ref value = noise.value(lane, usual);
      noisy.values.push_back(value->real ? noise.stored(value, *state_, model_.precision.of(lane, usual)) : value);
    }
    ContentsPtr ends = evolve(noisy, set.count == 1 ? Refs() : Refs{run}, copy, Faults::ignore);
    kept_bytes_ += ends->layout.bytes();
    if (kept_bytes_ <= most_kept) ends_.emplace(key, ends);
    return ends;
  }

  /// Takes the steps, on a copy of the start for each value of the variables in `runs`.
  ContentsPtr evolve(const Store& step, const Refs& runs, Ref copy, Faults faults) {
    const ContentsPtr start = runs.empty() ? state_ : std::make_shared<RepeatState>(*start_, Space{runs}.size());
    const TablePtr states = carried_table(start->layout);
    const Graph::Scratch scratch(graph_);
    const Ref first = graph_.multiply(copy, graph_.size(start_->layout.count()));
    Replacements own;
    for (const Ref node : nodes_under(step.nodes())) {
      if (node->contents != state_) continue;
      own[node] = graph_.load(states, graph_.add(first, substitute(graph_, node->index(), own)),
                              substitute(graph_, node->leaf(), own));
    }
    Store store = step.with([&](Ref node) { return substitute(graph_, node, own); });
    store.index = graph_.add(first, store.index);
    store.space.variables.insert(store.space.variables.begin(), runs.begin(), runs.end());

    const Tabulation steps{store, start->layout, states, start, steps_};
    if (faults == Faults::stop && steps_ > 0)
      step_cost_ = route_on_host(Planner(graph_), steps).cost.operations / static_cast<double>(steps_);
    return Evaluator(evaluator_).take_steps(steps, faults);
  }

  Evaluator& evaluator_;
  Graph& graph_;
  const Claim& claim_;
  ContentsPtr start_;
  std::shared_ptr<RepeatState> state_;  ///< What the step reads. Each evolution puts its own in its place.
  size_t steps_;
  Claim step_claim_;
  KernelModel model_;
  Store step_{};
  double step_cost_ = 0;
  std::map<std::pair<int, int>, ContentsPtr> ends_;
  size_t kept_bytes_ = 0;
};

}  // namespace

std::unique_ptr<Reference> repeated_reference(Evaluator& evaluator, const Claim& claim, const Check& check,
                                              const Scope& scope, const KernelMath& math, size_t steps) {
  return std::make_unique<RepeatedReference>(evaluator, claim, check, scope, math, steps);
}

}  // namespace clrun
