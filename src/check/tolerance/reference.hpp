#pragma once

#include <memory>

#include "check/tolerance/noise.hpp"
#include "check/tolerance/sides.hpp"
#include "expr/evaluator.hpp"

namespace clrun {

/// What a reference does with its rounding errors.
struct Behaviour {
  Scalar format = Scalar::f32;  ///< What its last operations work in, or a "repeat" is stored in.
  bool is_exact = true;         ///< No run differs from it, unless values leave the format's range.
  bool iterates = false;        ///< It feeds its results back, so errors may grow without limit.
  bool decides = false;         ///< Rounding may make it jump.
  bool decides_often = false;   ///< Many such jumps may add up, in a sum or a loop.
  bool flushes = false;         ///< A subnormal operand may count as 0, whatever comes of that.
};

Behaviour behaviour_of(Graph& graph, KernelModel& model, const Refs& roots);

/// What a claim wants in each lane, and what its runs give instead.
class Reference {
 public:
  Reference() = default;
  Reference(const Reference&) = delete;
  Reference& operator=(const Reference&) = delete;
  virtual ~Reference() = default;

  /// For each lane, its value and then its outcome in the run whose number is `run`, one of `set`.
  virtual Refs in_runs(const RunSet& set, Ref run) = 0;
  /// Errors that are allowed in a lane at each position, whatever else the runs add. See sum_floors().
  virtual Refs floors_of(size_t lane) = 0;
  /// A rough count of the operations of one run at `positions` positions. It makes the tables that all runs share.
  virtual double cost_of_run(size_t positions) = 0;
  /// The operations of one run that it takes whatever the positions are.
  [[nodiscard]] virtual double fixed_cost() const { return 0; }
  /// How many runs may be taken at once.
  [[nodiscard]] virtual double most_runs_at_once() const { return runs::further.count; }
  /// For each lane, what would be wanted if an input held zeros.
  virtual Refs without(const Contents& input) = 0;
  /// What is wanted in each lane.
  [[nodiscard]] Refs wants() const;

  std::vector<Sides> lanes;
  std::vector<double> least_tolerances;
  Behaviour behaviour;
};

/// The reference of a claim without "repeat".
std::unique_ptr<Reference> direct_reference(Evaluator& evaluator, const Claim& claim, KernelModel& model, bool stated);

/// `nodes` with `value` in place of each load for which `chosen` holds. Integers get its whole part.
Refs with_loads_replaced(Graph& graph, const Refs& nodes, const std::function<bool(Ref load)>& chosen, double value);

}  // namespace clrun
