#pragma once

#include "worker/reference/external_reference.hpp"

// The workers of one search hand a reference's answers on through the cache, so that only the first runs it.
namespace clrun {

/// Leaves out what is too large to be worth it.
void share_outputs(const std::string& key, Buffers& buffers, const ReferenceOutputs& answers);
std::optional<ReferenceOutputs> shared_outputs(const std::string& key, Buffers& buffers);

}  // namespace clrun
