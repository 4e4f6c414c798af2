#pragma once

#include "engine/engine.hpp"

namespace clrun {

/// --mutate: one result for each job, which is that of its first case to fail if one does.
void run_mutate(Engine& engine, const std::vector<LoadedJob>& jobs);

/// What the `suite` of a shard's report starts with if it was mutants that were dealt out.
constexpr std::string_view shared_mutants = "mutants-";

/// Joins the results of such shards, which are in the order of their numbers.
std::vector<Verdict> join_mutations(std::vector<Result> results, double least_score);

}  // namespace clrun
