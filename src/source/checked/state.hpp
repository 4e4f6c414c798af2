// What the host and a checked copy tell each other. This file is both C++ and OpenCL C.
// NOLINTBEGIN(modernize-*, performance-enum-size)
#ifdef __cplusplus
#pragma once
#include <cstdint>
namespace clrun {
using uint = uint32_t;
using ulong = uint64_t;
#endif

enum {
  clrun_bad_read = 1,  // a: the byte offset; b: the size, or for a stray index that index; c: 0, or that index's stride
  clrun_bad_write,     // The same.
  clrun_misaligned,    // a: the byte offset; b: the alignment
  clrun_race,          // a: the byte offset; b, c: a ClrunAccess for this item and for the other
  clrun_unset,         // a: the byte offset; b: a ClrunUse, and in the upper half the object of the other site,
                       // from which the value came; c: the byte offset in that
  clrun_divergence,    // The other site is the condition.
  clrun_overflow,      // a, b: the operands; c: the operator's character
  clrun_conversion,    // a: the bits of the value as a float
  clrun_mul24,         // a: the operand
  clrun_sampler,       // a: the sampler's bits
  clrun_bad_pixel,     // a, b: the coordinates; c: whether it is written
  clrun_long_loop,     // No fault: the item has run out of fuel in this loop. a: its turns
};

enum ClrunAccess { clrun_reads, clrun_writes, clrun_updates };
enum ClrunUse { clrun_in_branch, clrun_in_address, clrun_in_result, clrun_in_atomic };

// A sampler's bits, as Clang has them, and one that says that they are known.
enum { clrun_normalised = 1, clrun_repeats = 6, clrun_mirrors = 8, clrun_linear = 0x20, clrun_known = 0x100 };

enum {
  clrun_most_objects = 256,
  clrun_first_private = 0x1000,  // The objects below are a kernel's parameters, its local variables and constants.
  clrun_no_object = 0xFFFF,
  clrun_most_findings = 512,
  clrun_most_sampled = 8192,
  clrun_counters = 64,
  clrun_release_flags = 4096,
  clrun_item_bits = 26,
  clrun_work_shift = 16,
  clrun_turns_per_access = 64,  // A turn of a loop is so much less work.
  clrun_most_fuel = 1 << 25,    // Also the most turns that an item with any limit takes.
  clrun_spare_bytes = 1 << 16,  // After a ClrunState, for bad accesses to go to.
  clrun_slot_words = 4,         // At the start of a group's slot, for its votes and flags.
};

// An object of a launch. A cell is the shadow of some bytes that kernels only access together.
typedef struct {
  ulong size;
  ulong cells;       // Its first cell, or in local memory that cell's word in a slot. 0 if nothing can write it.
  ulong set_bytes;   // For local memory, where in a slot a byte tells of each of its bytes whether that is set.
  ulong poison;      // What a value holds that was never written.
  uint poison_size;  // 0 if there is none.
  uint shift;        // A cell is for 2 to this power of bytes.
  uint finer;        // The kernel sets the bits of offsets that lie within a cell.
  uint sampler;
} ClrunExtent;

// The first of its kind at a place.
typedef struct {
  uint key, lock, is_filled;
  uint kind, site, other_site, object;
  uint item, other_item;  // The place of the group in the run, times its size, plus the linear local id.
  uint padding;
  ulong ordinal;  // That place, which `item` may be too short for.
  ulong a, b, c;
} ClrunFinding;

typedef struct {
  ulong groups[3], global_size[3], offset[3], local_size[3];
  ulong first_group;  // Of this batch, in the run.
  ulong slot_words;
  ulong cell_count;  // If not 0, global memory has only so many cells, and each is for one of several addresses.
  uint pass;         // If not 0, for which. Otherwise the cells are a hash table.
  uint dimensions;
  uint zero;
  uint sampled;    // If not 0, the run is of so many groups, which `sample` lists.
  uint fuel;       // The work that an item may do.
  uint most_work;  // Once `spent` is above this, items do as little as they can.

  uint stopped_items, used_cells, missed_cells;
  uint has_parted;  // A group has disagreed in a vote, so some of what it did after that was not checked.
  uint spent;       // Nearly the sum of `work`, in units of 2 to the power of clrun_work_shift.
  uint work[16 * clrun_counters];          // One in each line of a cache.
  uint released[3 * clrun_release_flags];  // For a group, its clocks when it last released.
  ClrunExtent objects[clrun_most_objects];
  ClrunFinding findings[clrun_most_findings];
  ulong sample[clrun_most_sampled];
} ClrunState;

#ifdef __cplusplus
}  // namespace clrun
#endif
// NOLINTEND(modernize-*, performance-enum-size)
