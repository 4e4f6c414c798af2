// What the host and a traced copy tell each other. This file is both C++ and OpenCL C.
// NOLINTBEGIN(modernize-*, performance-enum-size)
#ifdef __cplusplus
#pragma once
#include "source/checked/state.hpp"
namespace clrun {
using uchar = uint8_t;
using ushort = uint16_t;
using ClrunLong = int64_t;
#else
typedef long ClrunLong;
#endif

enum ClrunTask {
  clrun_finds_stores,  // Logs the stores to the watched bytes.
  clrun_follows,       // Keeps the path of one item, and logs the accesses and barriers of its group.
  clrun_counts,        // Counts steps and accesses by their sites.
  clrun_samples,       // Logs them, for whole warps.
};

enum ClrunEventKind {
  clrun_loaded,
  clrun_stored,
  clrun_updated,  // By an atomic.
  clrun_stepped,  // Into a Region.
  clrun_passed,   // A barrier.
  clrun_held,     // Part of the local array that is shown, at the latest barrier.
  // The rest are only in a path.
  clrun_misread,     // Out of bounds. Its value is a ClrunStray.
  clrun_miswritten,  // The same.
  clrun_assigned,    // The site is the variable.
  clrun_pointed,     // The same for a pointer, which has an object and an offset.
  clrun_left_side,   // The site is a comparison.
  clrun_right_side,
  clrun_tested,    // The site is a branch, a loop or a switch, and the offset the value of its condition.
  clrun_turned,    // The offset is the number of the turn, from 0.
  clrun_ended,     // A loop.
  clrun_entered,   // A function.
  clrun_gave,      // The site is a return.
  clrun_returned,  // The site is the call.
};

enum {
  clrun_most_watched = 128,
  clrun_most_kept = 128,  // Bytes of a value.
  clrun_stripes = 16,     // Each count is the sum of so many, so that cores seldom meet.
};

// In a log, it is followed by as many entries as its value takes.
typedef struct {
  ulong item;  // The place of the group in the run, times its size, plus the linear local id.
  ClrunLong offset;
  // In a sample, it tells apart the times that a warp gets to the site. In a path, it is the access's place in the log.
  uint context;
  uint form;  // See memory.cl.
  ushort site, object;
  ushort size;  // From the offset to the end of the access.
  uchar kind;
  uchar kept;  // The bytes of the value.
} ClrunEvent;

// An index that is out of range, with the bytes that it steps by. If those are 0, it is the size of the access instead.
typedef struct {
  ClrunLong index;
  ulong stride;
} ClrunStray;

typedef struct {
  ulong object, from, to;
} ClrunBytes;

// After it come the counts, the chances, the path and the log. Counts and chances go by twice the site, plus 1 for a
// step.
typedef struct {
  ulong followed;
  ulong lowest, highest;                         // Of all that is watched.
  ulong counts_at, chances_at, path_at, log_at;  // In bytes from here.
  uint task;
  uint warp;
  uint counters;
  uint path_room, log_room;  // In entries.
  uint kept_turns;           // Of a loop in the path. Each later turn takes the place of the one before it.
  uint skips_local_loads;    // Those of the other items.
  uint shown;                // The object that is copied at each barrier, or clrun_no_object.
  uint watched_count;

  uint path_used, log_used;  // More than the room, if that was too little.
  uint missed;               // Events for which the log had no room.
  uint arrivals;             // At barriers.
  uint padding;
  ClrunBytes watched[clrun_most_watched];
} ClrunTrace;

#ifdef __cplusplus
}  // namespace clrun
#endif
// NOLINTEND(modernize-*, performance-enum-size)
