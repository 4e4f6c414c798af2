#pragma once

#include "check/tolerance/run.hpp"

// The operations by which a run errs. `run` is its number.
namespace clrun::errors {

/// Added to the number of a run, this gives errors that have nothing to do with that run's.
constexpr int unrelated = 1 << 10;

/// A real with mean 0 and mean square 1 that follows from two keys. So equal values err equally, as on a device, and a
/// verdict is the same each time.
Ref shake(Graph& graph, Ref key, Ref second_key, Ref run);
/// The number of a run, changed so that its errors follow from every bit of `key` as well.
Ref keyed(Graph& graph, Ref run, Ref key);
/// x * (1 + relative * shake(x))
Ref jittered(Graph& graph, Ref x, Ref relative, Ref run);
/// x with the digits of `format`, whatever its size.
Ref rounded(Graph& graph, Ref x, Ref run, Scalar format);
/// The same, but towards zero.
Ref cut(Graph& graph, Ref x, Scalar format);

/// rounded() in a range run: with the limits of `format` in runs::overflowing, and its subnormal values flushed in
/// runs::flushing.
Ref confined(Graph& graph, Ref x, Ref run, Scalar format);
/// resolution_of(x)
Ref resolution(Graph& graph, Ref x);

/// What rounded() gives for a literal.
double rounded_literal(double x, Scalar format);

}  // namespace clrun::errors
