#pragma once

#include <bit>

#include "capture/layer/description.hpp"
#include "capture/spool/ledger.hpp"

// What a launch does shows only afterwards, so the layer records more launches than clrun keeps. It decides by counts
// alone, and so alike in each run of a program.
namespace clrun::layer {

constexpr uint64_t joined(uint64_t key, uint64_t more) { return std::rotl((key ^ more) * 0x9E3779B97F4A7C15U, 32); }

/// Whether to record a launch of a kernel that has had `earlier` ones.
bool is_watched(const spool::KernelTally& tally, uint64_t earlier, const LaunchCall& call, const KernelFacts* kernel);

void note_cost(spool::KernelTally& tally, const spool::Launch& recorded);

}  // namespace clrun::layer
