#pragma once

#include "expr/ir/graph.hpp"

// A run is one more evaluation of a reference, with errors such as a device may make. Each has a number.
namespace clrun {

enum class RunKind : uint8_t {
  rounding,  ///< Rounds every result to the kernel's precision, though not to its range.
  range,     ///< Also does one thing that only some kernels do: overflows, flushes, or adds a sum up in order.
  noisy,     ///< Moves every result at random, by about its tolerance.
};

/// Some consecutive runs of one kind.
struct RunSet {
  RunKind kind = RunKind::noisy;
  int first = 0;
  int count = 0;

  [[nodiscard]] int end() const { return first + count; }
  /// The number of the run: a variable over the set, or a constant if there is only one.
  [[nodiscard]] Ref number(Graph& graph) const {
    return count == 1 ? graph.integer(first) : graph.variable("", {first, end() - 1});
  }
};

namespace runs {

enum Number : int {
  as_written,
  fused_left,
  fused_right,
  leaning_up,
  leaning_down,
  overflowing,
  flushing,
  in_order,
  first_noisy
};

constexpr RunSet rounding{RunKind::rounding, as_written, 5};
constexpr RunSet range{RunKind::range, overflowing, 3};
constexpr RunSet noisy{RunKind::noisy, first_noisy, 32};
/// For a value whose runs part ways, so that its rarer outcomes are met too.
constexpr RunSet further{RunKind::noisy, noisy.first + noisy.count, 224};

}  // namespace runs
}  // namespace clrun
