#pragma once

#include "expr/plan/stage.hpp"
#include "expr/run/interpreter.hpp"

namespace clrun {

/// Runs the stages of plans on this machine's cores.
class HostStages {
 public:
  HostStages(Graph& graph, const RunRules& rules) : graph_(graph), rules_(rules) {}

  /// The values of a table whose inputs have been made. Nothing if its stage fails; a fault is thrown.
  std::optional<Array> run(const Table& table);

  /// A rough count of the operations that the interpreter has done for that.
  double work = 0;

 private:
  std::optional<Array> run(const stage::Fill& fill, const Table& table);
  std::optional<Array> run(const stage::Forbid& forbid, const Table& table);
  static std::optional<Array> run(const stage::Sort& sort, const Table& table);
  static std::optional<Array> run(const stage::Tree& tree, const Table& table);
  static std::optional<Array> run(const stage::Order& order, const Table& table);
  static std::optional<Array> run(const stage::MatrixProduct& product, const Table& table);

  Graph& graph_;
  RunRules rules_;
};

}  // namespace clrun
