#pragma once

#include <map>

#include "expr/plan/stage.hpp"
#include "expr/run/interpreter.hpp"

namespace clrun {

/// Runs the stages of plans on this machine's cores.
class HostStages {
 public:
  HostStages(Graph& graph, const RunRules& rules) : graph_(graph), rules_(rules) {}

  /// Gives a table its values, once its inputs have theirs. If a stage fails, returns its choice. Only a fault in the
  /// store of Rounds is thrown, since that is part of what was asked for.
  std::optional<Choice> make(Table& table);

  /// A rough count of the operations that the interpreter has done for that.
  double work = 0;

 private:
  struct Part {
    Space space;
    Interpreter interpreter;
  };

  bool run(const stage::Fill& fill, Table& table);
  bool run(const stage::Forbid& forbid, Table& table);
  static bool run(const stage::Sort& sort, Table& table);
  static bool run(const stage::Tree& tree, Table& table);
  static bool run(const stage::Order& order, Table& table);
  static bool run(const stage::MatrixProduct& product, Table& table);
  std::optional<Choice> run(const stage::Rounds& rounds, Table& table);
  void carry_out(const Store& store, Table& table);

  Graph& graph_;
  RunRules rules_;
  double rounds_ = 1;
  std::map<const Table*, std::vector<Part>> stores_;  ///< Kept from round to round.
};

}  // namespace clrun
