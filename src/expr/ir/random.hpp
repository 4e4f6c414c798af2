#pragma once

#include "expr/ir/graph.hpp"

// Random values as expressions of 64 random bits. Stored jobs depend on these formulas, so they must never change.
namespace clrun {

/// The bits that stream `key` holds at `counter`.
Ref random_bits(Graph& graph, uint64_t key, Ref counter);

/// In [low, high), also after rounding to `type`.
Ref uniform_real(Graph& graph, Ref bits, Ref low, Ref high, Scalar type);

/// The same of random_bits(key, counter), but faster.
Ref uniform_real_at(Graph& graph, uint64_t key, Ref counter, Ref low, Ref high, Scalar type);

/// In [low, high].
Ref uniform_integer(Graph& graph, Ref bits, Ref low, Ref high);

Ref normal_real(Graph& graph, Ref bits, double mean, double deviation);

}  // namespace clrun
