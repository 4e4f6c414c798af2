#pragma once

#include <variant>

#include "expr/ir/space.hpp"

// A plan, as data. The planner makes it, and a back end runs it.
namespace clrun {

class Table;
using TablePtr = std::shared_ptr<Table>;

namespace stage {

/// `value` at each position of `space`.
struct Fill {
  Space space;
  Ref value;
};

/// Makes nothing, and fails if `truth` holds at any position of `space`: the data is not as a rewrite needs it.
struct Forbid {
  Space space;
  Ref truth;
};

/// Each row of `terms` in the order of sort_key.
struct Sort {
  TablePtr terms;
  size_t row_length;
};

/// A segment tree over `leaves`: node n combines the nodes 2n and 2n + 1, and the leaves are the second half.
struct Tree {
  TablePtr leaves;
  const Builtin* combiner;
};

/// For each row of terms, their places in it in the order of their keys, which are longs. The first key matters most.
struct Order {
  std::vector<TablePtr> keys;
  size_t row_length;
};

/// For each batch, the product of a matrix of rows x depth and one of depth x columns.
struct MatrixProduct {
  TablePtr left, right;
  size_t batches, rows, columns, depth;
};

}  // namespace stage

/// The ways to answer a reduction from a table.
enum class Rewrite : uint8_t { hoist, accumulate, sort, group, multiply };

/// Why a table is in a plan: the reduction that it serves, known by its variable, and how.
struct Choice {
  Ref variable = nullptr;
  Rewrite rewrite = Rewrite::hoist;

  auto operator<=>(const Choice&) const = default;
};

/// How to make one table.
struct Stage {
  using Work = std::variant<stage::Fill, stage::Forbid, stage::Sort, stage::Tree, stage::Order, stage::MatrixProduct>;

  Work work;
  std::vector<TablePtr> inputs;  ///< The tables that must be made first.
  Choice choice;
  /// If the table may be kept for later cases: the reduction whose values it has.
  Ref keeps = nullptr;
};

/// Longs or doubles that a stage makes and that nodes load. Once they are made the stage is dropped, and with it the
/// tables that nothing else needs.
class Table : public Contents {
 public:
  Table(size_t size, bool real, Stage stage);

  [[nodiscard]] bool is_made() const { return !stage_; }
  [[nodiscard]] bool is_real() const { return is_float(layout.type().scalar()); }
  [[nodiscard]] const Stage& stage() const;
  [[nodiscard]] const Array& values() const;
  void set(Array values);

 private:
  View fetch(size_t /*first*/, size_t /*count*/) override { return {values().data(), 0, layout.count()}; }

  std::optional<Stage> stage_;
  std::optional<Array> values_;
};

/// Stages to run in order, after which `outputs` can be evaluated. Those are ordinary nodes, with loads from tables.
struct Plan {
  std::vector<TablePtr> stages;
  Refs outputs;

  /// The plan that makes whatever `outputs` need and is not made yet.
  static Plan of(Refs outputs);
};

/// The tables that nodes load.
std::vector<TablePtr> tables_under(const Refs& nodes);

inline Cell* cells_of(const Array& table) { return reinterpret_cast<Cell*>(table.data()); }
/// `size` longs or doubles that are 0.
Array make_cells(size_t size, bool real);

}  // namespace clrun
