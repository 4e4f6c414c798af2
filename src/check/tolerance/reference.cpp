#include "check/tolerance/reference.hpp"

#include <algorithm>
#include <cmath>

#include "check/tolerance/errors.hpp"
#include "check/tolerance/exactness.hpp"
#include "check/tolerance/least.hpp"
#include "check/tolerance/outcome.hpp"

namespace clrun {
namespace {

class DirectReference : public Reference {
 public:
  DirectReference(Evaluator& evaluator, const Claim& claim, KernelModel& model, bool stated)
      : evaluator_(evaluator), graph_(evaluator.graph), model_(model), computes_got_(!claim.target) {
    Refs roots;
    for (size_t lane = 0; lane < claim.left.size(); ++lane) {
      const Sides& sides = lanes.emplace_back(sides_of(graph_, claim, lane, stated, model.precision.of_both_sides()));
      roots.push_back(sides.want);
      if (errs_on_the_left(sides)) roots.push_back(sides.got);
      least_tolerances.push_back(least_tolerance(graph_, model, sides.want) +
                                 (errs_on_the_left(sides) ? least_tolerance(graph_, model, sides.got) : 0));
    }
    behaviour = behaviour_of(graph_, model, roots);
  }

  Refs in_runs(const RunSet& set, Ref run) override {
    const Scalar usual = model_.precision.usual();
    Noise right(graph_, model_, set.kind, run);
    Noise left(graph_, model_, set.kind,
               set.kind == RunKind::noisy ? graph_.add(run, graph_.integer(errors::unrelated)) : run);
    Outcome right_outcome(graph_, model_.precision, right);
    Outcome left_outcome(graph_, model_.precision, left);
    Refs outputs;
    for (const Sides& sides : lanes) {
      // The kernel's results have their rounding too. What it does to the left side is moved over to the right.
      const auto add = [&](Ref want, Ref got) {
        outputs.push_back(got == sides.got ? want : graph_.subtract(want, graph_.subtract(got, sides.got)));
      };
      const bool both = errs_on_the_left(sides);
      add(right.value(sides.want, usual), both ? left.value(sides.got, usual) : sides.got);
      add(right_outcome.of(sides.want, usual), both ? left_outcome.of(sides.got, usual) : sides.got);
    }
    return outputs;
  }

  Refs floors_of(size_t lane) override {
    return behaviour.is_exact || !lanes[lane].is_real() ? Refs() : sum_floors(graph_, model_, lanes[lane].want);
  }

  double cost_of_run(size_t positions) override {
    if (any_run_ == nullptr) {
      any_run_ = runs::noisy.number(graph_);
      in_any_run_ = in_runs(runs::noisy, any_run_);
    }
    const auto times = static_cast<double>(positions);
    return evaluator_.share_tables(in_any_run_, any_run_, 2 * times) * times;
  }

  Refs without(const Contents& input) override {
    return with_loads_replaced(
        graph_, wants(), [&](Ref load) { return load->contents.get() == &input; }, 0);
  }

 private:
  [[nodiscard]] bool errs_on_the_left(const Sides& sides) const { return computes_got_ && sides.is_real(); }

  Evaluator& evaluator_;
  Graph& graph_;
  KernelModel& model_;
  bool computes_got_;
  Ref any_run_ = nullptr;
  Refs in_any_run_;
};

}  // namespace

Refs Reference::wants() const {
  Refs nodes;
  for (const Sides& sides : lanes) nodes.push_back(sides.want);
  return nodes;
}

Behaviour behaviour_of(Graph& graph, KernelModel& model, const Refs& roots) {
  const Scalar usual = model.precision.usual();
  Noise noise(graph, model, RunKind::noisy, runs::noisy.number(graph));
  const auto errs = [&](Ref node) { return noise.value(node, usual) != node; };
  const auto jumps = [&](Ref node) { return noise.jumps(node); };

  Behaviour behaviour{.format = Scalar::f64, .is_exact = std::ranges::none_of(roots, errs)};
  behaviour.flushes = model.precision.rules().flushes_subnormals;
  for (const Ref root : roots) behaviour.format = std::min(behaviour.format, model.precision.of(root, usual));
  if (behaviour.is_exact) return behaviour;
  for (const Ref node : nodes_under(roots)) {
    behaviour.iterates |= node->op == Op::loop;
    behaviour.decides |= jumps(node);
    if (!behaviour.decides_often && behaviour.decides && (node->op == Op::loop || node->is_sum()))
      behaviour.decides_often = std::ranges::any_of(nodes_under({node}), jumps);
  }
  return behaviour;
}

std::unique_ptr<Reference> direct_reference(Evaluator& evaluator, const Claim& claim, KernelModel& model, bool stated) {
  return std::make_unique<DirectReference>(evaluator, claim, model, stated);
}

Refs with_loads_replaced(Graph& graph, const Refs& nodes, const std::function<bool(Ref)>& chosen, double value) {
  Replacements replaced;
  for (const Ref node : nodes_under(nodes)) {
    if (node->op == Op::load && chosen(node))
      replaced[node] = node->real ? graph.real(value) : graph.integer(std::isnan(value) ? 0 : static_cast<Cell>(value));
  }
  Refs results;
  for (const Ref node : nodes) results.push_back(substitute(graph, node, replaced));
  return results;
}

}  // namespace clrun
