#pragma once

#include "core/base/error.hpp"
#include "core/base/text.hpp"

namespace clrun {

/// Accesses of one kind. A request is one access by one warp.
struct Traffic {
  uint64_t requests = 0;
  /// Sectors of global memory or wavefronts of local memory. For constants and atomics, the turns that a request takes.
  uint64_t cost = 0;
  uint64_t least_cost = 0;  ///< If the same bytes lay side by side.

  Traffic& operator+=(const Traffic& other);
};

struct Counts {
  Traffic global_loads, global_stores, local_loads, local_stores, constant_loads, global_atomics, local_atomics;
  uint64_t flops = 0;
  uint64_t integer_operations = 0;

  Counts& operator+=(const Counts& other);
};

struct ProfiledLine {
  FilePlace place;
  std::string text;
  bool is_code = false;
  uint64_t runs = 0;  ///< By work-items.
  double active = 0;  ///< The share of a warp's lanes that run it, in the part of it where that is least.
  Counts counts;
};

/// Something that makes a kernel slow.
struct Bottleneck {
  FilePlace place;
  std::string text;
  std::string cure;
};

/// One launch of a job, added up over the times that it ran.
struct KernelProfile {
  std::string kernel;
  uint64_t launches = 0;
  double seconds = 0;
  Counts counts;
  uint64_t bytes = 0;       ///< That it reads and writes, where a buffer counts at most once each way in a launch.
  std::string sample;       ///< What was counted, if not all was. The counts are then scaled up.
  bool has_run_all = true;  ///< If not, a line that has no runs may still be reached.
  std::string shortfall;    ///< Why the counts are too low, if they are.
  std::string uses;         ///< Registers and memory, in words.
  std::string occupancy;
  std::vector<Bottleneck> bottlenecks;  ///< The costliest first.
  std::vector<ProfiledLine> lines;      ///< Of the functions that it reaches.
};

struct Profile {
  std::string model;  ///< Of a GPU, in words.
  Counts totals;
  std::vector<KernelProfile> kernels;
};

}  // namespace clrun
