#pragma once

#include <map>
#include <span>

#include "core/protocol/gpu_model.hpp"
#include "source/traced/events.hpp"
#include "source/tree/tree.hpp"

// What a GPU would make of a log of steps and accesses. Items that are at a site with the same nesting run together.
namespace clrun {

/// What is counted apart.
struct RequestKind {
  uint16_t site;
  uint8_t event;  ///< A ClrunEventKind.
  uint16_t object;

  auto operator<=>(const RequestKind&) const = default;  // NOLINT(*-use-nullptr): clang-tidy 14 misreads this
};

struct RequestCounts {
  uint64_t events = 0;
  uint64_t requests = 0;  ///< For steps, how often a warp takes one.
  // See Traffic.
  uint64_t cost = 0;
  uint64_t least_cost = 0;
  uint64_t bytes = 0;  ///< That the items ask for.

  /// An example of a request that costs most over the least.
  struct Worst {
    uint64_t excess = 0;
    int64_t distance = 0;   ///< In bytes, from an item's address to that of the next lane. Of several, the commonest.
    int64_t size = 0;       ///< Of an item's access.
    int64_t piece = 0;      ///< The part of that which one request takes.
    bool has_gaps = false;  ///< Lanes between the active ones are idle.
    bool lacks_pairs = false;  ///< It has no bank conflict, but lanes that load the same vector are far apart.
  } worst;
};

/// It reorders `log`. `spaces` are by the ids of objects.
std::map<RequestKind, RequestCounts> count_requests(std::span<ClrunEvent> log, uint64_t group_size,
                                                    const std::map<size_t, tree::Space>& spaces, const GpuModel& model);

}  // namespace clrun
