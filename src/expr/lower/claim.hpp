#pragma once

#include <optional>

#include "expr/ir/space.hpp"
#include "expr/lower/lowering.hpp"
#include "expr/syntax/check_syntax.hpp"

namespace clrun {

/// What a check says, for each position of a space.
struct Claim {
  struct Index {
    std::string name;
    Ref value;
  };

  Space space;
  std::vector<Index> indices;
  Ref where = nullptr;
  /// The two sides of an assignment, lane by lane. For a condition, `left` is its truth and `right` is empty.
  Lanes left, right;
  /// Set if the left side is simply part of a buffer. Its loads leave poison for the comparison to find.
  std::optional<Place> target;
  /// Whether the target is read in order, and so may be fetched piece by piece.
  bool streams = false;
  /// Where it may not mean what the same text means in a kernel.
  Strings differences;
  /// The buffers that it is about: those on the left of an assignment, or in a condition.
  Strings subjects;

  /// Those of the right side, but for any that lie in a loop(...) or an nth(...).
  std::vector<Branch> branches;

  /// Both sides and `where`.
  [[nodiscard]] Refs roots() const;
  /// What marks the unwritten values of the target, or null.
  [[nodiscard]] Poison* poison() const { return target ? target->contents->poison.get() : nullptr; }
};

/// Binds a check's indices and lowers its sides. `value_of` gives the ends of its ranges, which may read buffers.
Claim lower_claim(const Check& syntax, const Scope& scope, Graph& graph, const std::function<Cell(Ref)>& value_of);

}  // namespace clrun
