#pragma once

#include "expr/plan/terms.hpp"

namespace clrun {

/// How a term's key compares with an element's query. Terms that are sorted by that key stand in this order.
enum class Ordering : uint8_t { less, equal, greater, unordered };

/// The terms whose `key` compares with `query` in any way from `first` to `last`.
struct KeyTest {
  Ref key;
  Ref query;
  Ordering first, last;
};

/// The terms that pass some tests. Sorted by the keys they are consecutive, since all keys but the last tested are
/// equal.
struct KeyClass {
  std::vector<KeyTest> tests;
  Ref weight;  ///< The body, with the outcomes of those tests filled in.

  /// Whether all its terms have the same value of `key`.
  [[nodiscard]] bool pins(Ref key) const;
};

struct KeyClasses {
  Refs keys;                      ///< The most significant first.
  std::vector<KeyClass> classes;  ///< Each term is in exactly one.
};

/// Parts terms by the comparisons between something of the term, a key, and something of the element, a query:
///
///     x[k] < x[i] || (x[k] == x[i] && k < i)       x[k] <  x[i]              weight 1
///                                                  x[k] == x[i],  k <  i     weight 1
///                                                  x[k] == x[i],  k >= i     weight 0
///                                                  x[k] >  x[i]              weight 0
///
/// Nothing if there is no such comparison, or no order of the keys makes every class consecutive.
std::optional<KeyClasses> classes_by_key(Graph& graph, const Terms& terms);

}  // namespace clrun
