#include "check/allowance/repeat.hpp"

#include <algorithm>
#include <unordered_set>

#include "base/parallel.hpp"
#include "check/allowance/exactness.hpp"
#include "check/allowance/least.hpp"
#include "check/allowance/repeat_state.hpp"
#include "data/cells.hpp"

namespace clrun {
namespace {

/// One step: for each position, whether it is assigned, the index of its element, and its lanes.
struct Update {
  Ref where;
  Ref index;
  Refs lanes;
};

/// The outputs of `block` are `where`, the index, the first leaf, and the lanes.
void write_block(const Block& block, size_t lanes, const Array& next) {
  const Type& type = next.layout.type();
  const Register& where = block.frame.output(0);
  const Register& index = block.frame.output(1);
  const Register& leaf = block.frame.output(2);
  for (size_t lane = 0; lane < lanes; ++lane) {
    const Cell* cells = block[3 + lane];
    if (where.is_uniform() && where.at(0) != 0 && index.line() && leaf.is_uniform()) {
      const Leaf& place = type.leaves()[static_cast<size_t>(leaf.at(0)) + lane];
      store_cells(place.scalar, cells, block.count,
                  next.data() + static_cast<size_t>(index.at(0)) * type.size() + place.offset,
                  index.line()->step * static_cast<ptrdiff_t>(type.size()));
      continue;
    }
    for (size_t i = 0; i < block.count; ++i) {
      if (where.at(i) != 0)
        next.write(static_cast<size_t>(index.at(i)) * type.leaves().size() + static_cast<size_t>(leaf.at(i)) + lane,
                   cells[i]);
    }
  }
}

class RepeatedReference : public Reference {
 public:
  RepeatedReference(Graph& graph, const Claim& claim, const Check& check, const Scope& scope, const KernelMath& math,
                    size_t steps)
      : graph_(graph),
        claim_(claim),
        start_(start_of(check, scope, claim.target->contents->name)),
        state_(std::make_shared<RepeatState>(*start_, 1)),
        steps_(steps),
        step_claim_(lower_step(check, scope)),
        model_{Precision(step_claim_, math), {}} {
    step_ = {step_claim_.where, step_claim_.target->index, {}};
    for (size_t lane = 0; lane < claim.left.size(); ++lane) {
      step_.lanes.push_back(sides_of(graph_, step_claim_, lane, false, {}).want);
      least_allowances.push_back(steps == 0 ? 0 : least_allowance(graph_, model_, step_.lanes[lane]));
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
    Update blind = step_;
    blind.lanes = with_loads_replaced(
        graph_, step_.lanes, [&](Ref load) { return load->contents.get() == &input; }, 0);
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
    Refs roots = step_.lanes;
    roots.push_back(step_.where);
    behaviour = behaviour_of(graph_, model_, roots);
    behaviour.format = behaviour_of(graph_, model_, step_.lanes).format;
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

  /// The end states of some runs. They are kept while there is room, since the next doubts will want them too.
  ContentsPtr ends_of(const RunSet& set, Ref run, Ref copy) {
    constexpr size_t most_kept = size_t{1} << 29;
    const std::pair key{set.first, set.count};
    if (const auto known = ends_.find(key); known != ends_.end()) return known->second;
    Noise noise(graph_, model_, set.kind, run);
    const Scalar usual = model_.precision.usual();
    Update noisy{noise.value(step_.where, usual), step_.index, {}};
    for (const Ref lane : step_.lanes) {
      const Ref value = noise.value(lane, usual);
      noisy.lanes.push_back(value->real ? noise.stored(value, *state_, model_.precision.of(lane, usual)) : value);
    }
    ContentsPtr ends = evolve(noisy, set.count == 1 ? Refs() : Refs{run}, copy, Faults::ignore);
    kept_bytes_ += ends->layout.bytes();
    if (kept_bytes_ <= most_kept) ends_.emplace(key, ends);
    return ends;
  }

  /// Takes the steps, on a copy of the start for each value of the variables in `runs`.
  ContentsPtr evolve(const Update& step, const Refs& runs, Ref copy, Faults faults) {
    const auto states = std::make_shared<RepeatState>(*start_, Space{runs}.size());
    const Graph::Scratch scratch(graph_);
    const Ref first = graph_.multiply(copy, graph_.size(start_->layout.count()));
    Refs outputs{step.where, step.index, step_claim_.target->leaf};
    outputs.insert(outputs.end(), step.lanes.begin(), step.lanes.end());
    Replacements own;
    const Refs nodes = nodes_under(outputs);
    for (const Ref node : nodes) {
      if (node->contents != state_) continue;
      own[node] = graph_.load(states, graph_.add(first, substitute(graph_, node->index(), own)),
                              substitute(graph_, node->leaf(), own));
    }
    for (Ref& output : outputs) output = substitute(graph_, output, own);
    outputs[1] = graph_.add(first, outputs[1]);
    Space space{runs};
    space.variables.insert(space.variables.end(), step_claim_.space.variables.begin(),
                           step_claim_.space.variables.end());

    const Array next(states->layout);
    states->copy_to(next.data(), 0, next.layout.count());
    for (size_t taken = 0; taken < steps_;) {
      const Graph::Scratch tables(graph_);
      Evaluator evaluator(graph_);
      Interpreter interpreter = evaluator.compile(space, outputs, faults);
      if (faults == Faults::stop) step_cost_ = evaluator.work() + interpreter.cost() * space.volume();
      // A plan without tables serves every step. Tables are of one step's state.
      for (const size_t last = evaluator.work() == 0 ? steps_ : taken + 1; taken < last; ++taken) {
        interpreter.run(0, space.size(), [&](const Block& block) { write_block(block, step.lanes.size(), next); });
        parallel_copy(states->values().data(), next.data(), next.layout.bytes());
      }
    }
    return states;
  }

  Graph& graph_;
  const Claim& claim_;
  ContentsPtr start_;
  std::shared_ptr<RepeatState> state_;  ///< What the step reads. Each evolution puts its own in its place.
  size_t steps_;
  Claim step_claim_;
  KernelModel model_;
  Update step_{};
  double step_cost_ = 0;
  std::map<std::pair<int, int>, ContentsPtr> ends_;
  size_t kept_bytes_ = 0;
};

}  // namespace

std::unique_ptr<Reference> repeated_reference(Graph& graph, const Claim& claim, const Check& check, const Scope& scope,
                                              const KernelMath& math, size_t steps) {
  return std::make_unique<RepeatedReference>(graph, claim, check, scope, math, steps);
}

}  // namespace clrun
