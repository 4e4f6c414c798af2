// The hooks of a checked copy, part 2: data races.
//
// An access leaves its mark in a cell, and then looks at the marks of the other kinds. So of two items that race, at least
// one sees the other. A mark is the item, its clock, two flags, and the site or for a write a hash of the value.

#ifdef cl_khr_int64_base_atomics
#pragma OPENCL EXTENSION cl_khr_int64_base_atomics : enable
#define clrun_swap atom_xchg
#define clrun_swap_if atom_cmpxchg
#else
// Two accesses at the very same moment may then miss each other.
CLRUN_TINY ulong clrun_swap_if(__global volatile ulong* word, ulong expected, ulong value) {
  const ulong old = *word;
  if (old == expected) *word = value;
  return old;
}
#define clrun_swap(word, value) clrun_swap_if(word, *(word), value)
#endif

// The words of a cell. The second holds the site of the write, and which address the cell is for.
enum { clrun_writer, clrun_notes, clrun_readers, clrun_updaters = 4 };
// The flags of a mark.
#define CLRUN_SHARED 0x10000UL    // Of a write: another item has stored the same value.
#define CLRUN_TOLERANT 0x10000UL  // Of a read: it is meant to meet atomics.
#define CLRUN_HASHED 0x20000UL
#define CLRUN_KEPT 0x20000UL  // Of a read: it stands for a store that changes nothing.

CLRUN_TINY ulong clrun_mark(Clrun c, uint time, ulong rest) { return (ulong)c->item << 38 | (ulong)time << 18 | rest; }
CLRUN_TINY bool clrun_is_of_group(Clrun c, ulong mark) { return (uint)(mark >> 38) - c->first_item < c->group_size; }

// Whether no barrier lies between a mark and what this item does at `time`.
CLRUN_TINY bool clrun_is_concurrent(Clrun c, ulong mark, uint time) {
  const uint item = mark >> 38, then = mark >> 18 & 0xFFFFF;
  if (!mark || item == c->item) return false;
  if (!clrun_is_of_group(c, mark)) return true;
#if CLRUN_SUB_BITS
  if (item - (c->item - get_sub_group_local_id()) < get_sub_group_size() && (then != time || (time & CLRUN_LAST_SUB_TIME) == CLRUN_LAST_SUB_TIME)) return false;
#endif
  return then >> CLRUN_SUB_BITS == time >> CLRUN_SUB_BITS && time >> CLRUN_SUB_BITS != CLRUN_LAST_TIME;
}

CLRUN_TINY __global volatile uint* clrun_released_by(Clrun c, uint item) { return c->state->released + item / c->group_size % clrun_release_flags; }

// A fence and then an atomic release what a group has done. An atomic whose result is used acquires.
CLRUN_COLD void clrun_synchronise(Clrun c, bool releases, bool acquires) {
  __global volatile uint* released = clrun_released_by(c, c->item);
  if (releases && (c->fenced & ~*released)) atomic_or(released, c->fenced), mem_fence(CLK_GLOBAL_MEM_FENCE);
  if (acquires && !c->has_acquired) c->has_acquired = 1, c->slot[clrun_acquired] = 1;
}

CLRUN_COLD void clrun_conflict(Clrun c, uint site, ClrunOrigin o, ulong offset, uint access, ulong mark, uint other_site, uint other_access) {
  const bool has_acquired = clrun_is_of_group(c, mark) ? c->has_acquired : c->slot[clrun_acquired];
  if (has_acquired && *clrun_released_by(c, mark >> 38) & 1 << o->space) return;
  clrun_report(c, clrun_race, site, other_site ? other_site : site, o->id, mark >> 38, offset, access, other_access);
}

// Two marks are enough to tell any later writer of one that is not its own. They are of two groups if any are.
CLRUN_TINY void clrun_join(Clrun c, __global volatile ulong* pair, ulong own, uint time) {
  ulong first = pair[0];
  if (first >> 16 == own >> 16) return;
  if (!clrun_is_concurrent(c, first, time)) {
    // A tolerant read does not hide a plain one.
    if (first >> 18 == own >> 18 && (own & CLRUN_TOLERANT)) return;
    first = clrun_swap(pair, own);
    if (clrun_is_concurrent(c, first, time)) pair[1] = first;
    return;
  }
  const ulong second = pair[1];
  if (second >> 18 == own >> 18) return;
  if (!clrun_is_concurrent(c, second, time) ||
      (!clrun_is_of_group(c, first) && (uint)(first >> 38) / c->group_size == (uint)(second >> 38) / c->group_size))
    clrun_swap(pair + 1, own);
}

CLRUN_TINY void clrun_meet(Clrun c, uint site, ClrunOrigin o, ulong offset, uint access, __global volatile ulong* pair, uint time, uint other_access, ulong excuse) {
  for (int i = 0; i < 2; ++i) {
    const ulong mark = pair[i];
    if (!(mark & excuse) && clrun_is_concurrent(c, mark, time)) return clrun_conflict(c, site, o, offset, access, mark, mark & 0xFFFF,
                                                                                       mark & CLRUN_KEPT ? clrun_writes : other_access);
  }
}

CLRUN_COLD __global volatile ulong* clrun_shared_cell(Clrun c, ulong index) {
  const ulong count = CLRUN_PLAN(c, cell_count), round = index / count + 1;
  index %= count;
  if (CLRUN_PLAN(c, pass)) return CLRUN_PLAN(c, pass) == round ? c->cells + index * CLRUN_CELL : 0;
  if (c->state->missed_cells) return 0;
  // Neighbours stay together, for the cache's sake.
  index += round * 0x9E3779B1u;
  CLRUN_ROLLED for (uint tries = 0; tries < 32; ++tries, index += round * 0x85EBCA6Bu + tries) {
    __global volatile ulong* cell = c->cells + index % count * CLRUN_CELL;
    __global volatile uint* tag = (__global volatile uint*)(cell + clrun_notes) + 1;
    const uint wanted = round * 32 + tries;
    if (!*tag && !atomic_cmpxchg(tag, 0, wanted)) atomic_inc(&c->state->used_cells);
    if (*tag == wanted) return cell;
  }
  c->state->missed_cells = 1;
  return 0;
}

// Null if that address has none in this run.
CLRUN_TINY __global volatile ulong* clrun_cell(Clrun c, ClrunOrigin o, ulong offset) {
  if (o->space == clrun_local) return (__global volatile ulong*)c->slot + o->cells + (offset >> o->shift) * CLRUN_CELL;
  const ulong index = o->cells + (offset >> o->shift);
  return CLRUN_PLAN(c, cell_count) ? clrun_shared_cell(c, index) : c->cells + index * CLRUN_CELL;
}

CLRUN_TINY void clrun_mark_read(Clrun c, uint site, ClrunOrigin o, ulong offset, __global volatile ulong* cell, ulong flags) {
  // Any barrier ends a read, since the value is there by then.
  const uint time = c->time[o->space == clrun_local ? clrun_local_time : clrun_global_time];
  clrun_join(c, cell + clrun_readers, clrun_mark(c, c->time[clrun_any_time], flags | site), c->time[clrun_any_time]);
  const ulong writer = cell[clrun_writer];
  if (!(writer & CLRUN_SHARED) && clrun_is_concurrent(c, writer, time))
    clrun_conflict(c, site, o, offset, clrun_reads, writer, *(__global volatile uint*)(cell + clrun_notes), clrun_writes);
  if (CLRUN_CELL > clrun_updaters && flags != CLRUN_TOLERANT) clrun_meet(c, site, o, offset, flags ? clrun_writes : clrun_reads, cell + clrun_updaters, time, clrun_updates, 0);
}

CLRUN_TINY void clrun_mark_write(Clrun c, uint site, ClrunOrigin o, ulong offset, __global volatile ulong* cell, ulong hash) {
  const uint time = c->time[o->space == clrun_local ? clrun_local_time : clrun_global_time];
  __global volatile uint* notes = (__global volatile uint*)(cell + clrun_notes);
  const uint other_site = *notes;
  ulong writer = cell[clrun_writer];
  bool is_same, is_concurrent;
  for (;;) {
    is_same = hash && (writer & (CLRUN_HASHED | 0xFFFF)) == hash;
    is_concurrent = clrun_is_concurrent(c, writer, time);
    const ulong seen = clrun_swap_if(cell + clrun_writer, writer, clrun_mark(c, time, hash | (!is_same ? 0 : is_concurrent ? CLRUN_SHARED : writer & CLRUN_SHARED)));
    if (seen == writer) break;
    writer = seen;
  }
  *notes = site;
  if (is_concurrent && !is_same) return clrun_conflict(c, site, o, offset, clrun_writes, writer, other_site, clrun_writes);
  if (CLRUN_CELL > clrun_updaters) clrun_meet(c, site, o, offset, clrun_writes, cell + clrun_updaters, time, clrun_updates, 0);
  // To store what is there already changes nothing for a reader.
  if (!is_same) clrun_meet(c, site, o, offset, clrun_writes, cell + clrun_readers, c->time[clrun_any_time], clrun_reads, 0);
}

CLRUN_TINY void clrun_mark_update(Clrun c, uint site, ClrunOrigin o, ulong offset, __global volatile ulong* cell) {
  const uint time = c->time[o->space == clrun_local ? clrun_local_time : clrun_global_time];
  clrun_join(c, cell + clrun_updaters, clrun_mark(c, time, site), time);
  const ulong writer = cell[clrun_writer];
  if (clrun_is_concurrent(c, writer, time))
    return clrun_conflict(c, site, o, offset, clrun_updates, writer, *(__global volatile uint*)(cell + clrun_notes), clrun_writes);
  clrun_meet(c, site, o, offset, clrun_updates, cell + clrun_readers, c->time[clrun_any_time], clrun_reads, CLRUN_TOLERANT);
}

// `flags` are a read's, or the hash of what is written.
CLRUN_HOT void clrun_touch(Clrun c, uint site, ClrunOrigin o, ulong offset, uint size, uint access, ulong flags) {
  if (CLRUN_IS_BOUNDS_ONLY || !o->cells || c->is_spent) return;
  const uint within = ((uint)offset | size) & ((1u << o->shift) - 1);
  if (within) {
    if (within & ~c->state->objects[o->id].finer) atomic_or(&c->state->objects[o->id].finer, within);
    return;
  }
  CLRUN_ROLLED for (const ulong end = offset + size; offset < end; offset += 1u << o->shift) {
    __global volatile ulong* cell = clrun_cell(c, o, offset);
    if (!cell) continue;
    // A store that changes nothing races with what a read races with, unless another item has just stored that value.
    const bool is_idle = access == clrun_keeps && !clrun_is_concurrent(c, cell[clrun_writer], c->time[o->space == clrun_local ? clrun_local_time : clrun_global_time]);
    if (access == clrun_reads || is_idle) clrun_mark_read(c, site, o, offset, cell, is_idle ? CLRUN_KEPT : flags);
    else if (access != clrun_updates) clrun_mark_write(c, site, o, offset, cell, flags);
    else if (CLRUN_CELL > clrun_updaters) clrun_mark_update(c, site, o, offset, cell);
  }
}
