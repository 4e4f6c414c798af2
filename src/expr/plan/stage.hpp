#pragma once

#include <variant>

#include "expr/ir/space.hpp"

// A plan, as data. The planner makes it, and a back end runs it.
namespace clrun {

class Table;
using TablePtr = std::shared_ptr<Table>;

/// At each position of `space` at which `where` holds, writes `values` into the element `index` of a table, from `leaf`
/// on. With no values it fails there instead, which is how a kernel carries out a Forbid.
struct Store {
  Space space;
  Ref where, index, leaf;
  Refs values;

  /// One element for each position, in order.
  static Store in_order(Graph& graph, const Space& space, const Refs& values);
  /// The order of nodes().
  enum Place : size_t { where_at, index_at, leaf_at, values_from };
  [[nodiscard]] Refs nodes() const;
  /// With `change` applied to each of its nodes.
  [[nodiscard]] Store with(const std::function<Ref(Ref)>& change) const;
  /// Whether it is seen to write all of a table.
  [[nodiscard]] bool covers(Graph& graph, const Layout& layout) const;
};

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

/// Runs some stages and a store `count` times over. What differs from round to round is the table `carried`.
///
/// In *tiles* that is the number of the round, and each stores its own part of the result, so that no table in between
/// has to be large. In *steps* it is the result so far: at first `start`, and then what the last round stored.
struct Rounds {
  size_t count;
  TablePtr carried;
  ContentsPtr start;           ///< Null for tiles.
  std::vector<TablePtr> each;  ///< The tables that are made again in each round, in order.
  Store store;
};

/// The stage of the table that Rounds carry.
struct Carried {};

}  // namespace stage

/// The ways to answer a reduction from a table.
enum class Rewrite : uint8_t { hoist, accumulate, sort, group, multiply };

/// Why a table is in a plan: the reduction that it serves, known by its variable, and how.
struct Choice {
  Ref variable = nullptr;
  Rewrite rewrite = Rewrite::hoist;

  auto operator<=>(const Choice&) const = default;  // NOLINT(*-use-nullptr): clang-tidy 14 misreads this
};

/// How to make one table.
struct Stage {
  using Work = std::variant<stage::Fill, stage::Forbid, stage::Sort, stage::Tree, stage::Order, stage::MatrixProduct,
                            stage::Rounds, stage::Carried>;

  Work work;
  std::vector<TablePtr> inputs;  ///< The tables that must be made first.
  Choice choice;
};

/// Values that a stage makes and that nodes load. Once they are final the stage is dropped, and with it the tables that
/// nothing else needs.
class Table : public Contents {
 public:
  Table(Layout table_layout, Stage stage) : Contents("table", std::move(table_layout)), stage_(std::move(stage)) {}

  [[nodiscard]] bool is_made() const { return !stage_; }
  [[nodiscard]] bool is_real() const { return is_float(layout.type().scalar()); }
  [[nodiscard]] const Stage& stage() const;
  /// Where its values are on the host, or are going to be. At first they are 0.
  const Array& values();
  /// Puts others in their place, and returns them.
  Array exchange(Array values);
  /// Takes its values as final.
  void finish();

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
  static Plan for_tables(const std::vector<TablePtr>& tables);
};

/// The tables that nodes load.
std::vector<TablePtr> tables_under(const Refs& nodes);

inline Cell* cells_of(const Array& table) { return reinterpret_cast<Cell*>(table.data()); }
/// `size` longs or doubles.
Layout layout_of_cells(size_t size, bool real);
/// Such cells that are 0.
Array make_cells(size_t size, bool real);

}  // namespace clrun
