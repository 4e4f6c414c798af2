#pragma once

#include "expr/run/cost.hpp"
#include "expr/run/table_memo.hpp"

namespace clrun {

/// A second back end: it runs stages on a device. Nothing that it gives is believed without an audit.
class Accelerator {
 public:
  Accelerator() = default;
  Accelerator(const Accelerator&) = delete;
  Accelerator& operator=(const Accelerator&) = delete;
  virtual ~Accelerator() = default;

  /// Whether it can make a table, given the inputs.
  virtual bool can_make(Graph& graph, const TablePtr& table, Faults faults) = 0;
  /// About how long run() would take, with building and transfers. It may say infinity for anything above `to_beat`.
  virtual double seconds_for(Graph& graph, const std::vector<TablePtr>& tables, Faults faults, double to_beat) = 0;
  /// Runs the stages of `tables` in order. The last is Rounds, and only that gets its values on the host; if it takes
  /// steps, its carried table gets those from before the last. False if any stage fails or faults.
  virtual bool run(Graph& graph, const std::vector<TablePtr>& tables, Faults faults) = 0;
  /// The most cells that a table on the way to the result should have.
  [[nodiscard]] virtual double tile_cells() const = 0;
};

/// What an evaluator may use besides the interpreter, and what it has used.
struct BackEnds {
  Accelerator* accelerator = nullptr;
  bool forces_accelerator = false;
  TableMemo* memo = nullptr;
  uint64_t seed = 0;  ///< Of the audit's sample.
  /// Hears of work that is going to take long.
  Announce announce;

  bool used_accelerator = false;
  bool used_memo = false;
};

/// The host does not get what the accelerator gave. Whatever has been made with its help is void.
class Disagreement : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

}  // namespace clrun
