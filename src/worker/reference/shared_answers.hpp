#pragma once

#include "worker/reference/oracle.hpp"

// The workers of one search hand a reference's answers on through the cache, so that only the first runs it.
namespace clrun {

/// Leaves out what is too large to be worth it.
void share_answers(const std::string& key, Buffers& buffers, const Answers& answers);
std::optional<Answers> shared_answers(const std::string& key, Buffers& buffers);

}  // namespace clrun
