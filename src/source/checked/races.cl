// The hooks of a checked copy, part 2: data races.
//
// An access leaves its mark in a cell, and then looks at the marks of the other kinds. So of two items that race, at least
// one sees the other. A mark is the item, its clock, two flags, and the site or for a write a hash of the value.

#ifdef cl_khr_int64_base_atomics
#pragma OPENCL EXTENSION cl_khr_int64_base_atomics : enable
#define clrun_swap atom_xchg
#define clrun_swap_if atom_cmpxchg
#else
// Of items that store in lockstep, all but one read back another's mark, and try again. Two that are a few steps apart may
// still miss each other.
CLRUN_TINY ulong clrun_swap_if(__global volatile ulong* word, ulong expected, ulong value) {
  const ulong old = *word;
  if (old != expected) return old;
  *word = value;
  mem_fence(CLK_GLOBAL_MEM_FENCE);
  const ulong kept = *word;
  return kept == value ? old : kept;
}

CLRUN_TINY ulong clrun_swap(__global volatile ulong* word, ulong value) {
  ulong old = *word;
  for (ulong seen; (seen = clrun_swap_if(word, old, value)) != old;) old = seen;
  return old;
}
#endif

// The words of a cell. The second holds the site of the write, and which address the cell is for.
enum { clrun_writer, clrun_notes, clrun_readers, clrun_updaters = 4 };
// The flags of a mark.
#define CLRUN_SHARED 0x10000UL    // Of a write: another item has stored the same value.
#define CLRUN_TOLERANT 0x10000UL  // Of a read: it is meant to meet atomics.
#define CLRUN_HASHED 0x20000UL
#define CLRUN_KEPT 0x20000UL  // Of a read: it stands for a store that changes nothing.

CLRUN_TINY ulong clrun_mark(Clrun c, uint clock, ulong rest) { return (ulong)c->item << 38 | (ulong)c->time[clock] << 18 | rest; }
CLRUN_TINY bool clrun_is_of_group(Clrun c, ulong mark) { return (uint)(mark >> 38) - c->first_item < c->group_size; }
CLRUN_TINY uint clrun_time_of(ulong mark) { return mark >> 18 & 0xFFFFF; }
// For writes and atomics. Any barrier ends a read, since the value is there by then.
CLRUN_TINY uint clrun_clock_for(ClrunOrigin o) { return o->space == clrun_local ? clrun_local_time : clrun_global_time; }

// Whether no barrier lies between a mark and what this item does now.
CLRUN_TINY bool clrun_is_concurrent(Clrun c, ulong mark, uint clock) {
  const uint item = mark >> 38, then = clrun_time_of(mark), time = c->time[clock];
  if (!mark || item == c->item) return false;
  if (!clrun_is_of_group(c, mark)) return true;
#if CLRUN_SUB_BITS
  if (item - (c->item - get_sub_group_local_id()) < get_sub_group_size() &&
      ((then ^ time) >> CLRUN_FENCE_BITS || (time & CLRUN_LAST_SUB_TIME) == CLRUN_LAST_SUB_TIME)) return false;
#endif
  return then >> CLRUN_LOW_BITS == time >> CLRUN_LOW_BITS && time >> CLRUN_LOW_BITS != CLRUN_LAST_TIME;
}

CLRUN_TINY __global volatile uint* clrun_released_by(Clrun c, uint item) { return c->state->released + item / c->group_size % clrun_release_flags * 3; }

// An atomic releases what a group has done before its last fence, and itself. One whose result is used acquires.
CLRUN_COLD void clrun_synchronise(Clrun c, bool releases, bool acquires) {
  __global volatile uint* released = clrun_released_by(c, c->item);
  CLRUN_ROLLED for (int i = 0; releases && c->fenced && i < 3; ++i) {
    if ((i == clrun_any_time || c->fenced >> i & 1) && released[i] < c->time[i]) atomic_max(released + i, c->time[i]), mem_fence(CLK_GLOBAL_MEM_FENCE);
  }
  if (acquires && !c->has_acquired) c->has_acquired = 1, c->slot[clrun_acquired] = 1;
}

CLRUN_COLD void clrun_conflict(Clrun c, uint site, ClrunOrigin o, ulong offset, uint access, ulong mark, uint clock, uint other_site, uint other_access) {
  __global volatile uint* released = clrun_released_by(c, mark >> 38);
  const uint then = clrun_time_of(mark);
  const bool has_acquired = clrun_is_of_group(c, mark) ? c->has_acquired : c->slot[clrun_acquired];
  const bool has_run_out = (then & CLRUN_LAST_FENCE) == CLRUN_LAST_FENCE || then >> CLRUN_LOW_BITS == CLRUN_LAST_TIME;
  const bool is_atomic = other_access == clrun_updates || (other_access == clrun_reads && (mark & CLRUN_TOLERANT));
  if (has_acquired && released[clrun_clock_for(o)] && (released[clock] + is_atomic > then || has_run_out)) return;
  clrun_report(c, clrun_race, site, other_site ? other_site : site, o->id, mark >> 38, offset, access, other_access);
}

// Two marks are enough to tell any later writer of one that is not its own. They are of two groups if any are.
CLRUN_TINY void clrun_join(Clrun c, __global volatile ulong* pair, uint clock, ulong rest) {
  const ulong own = clrun_mark(c, clock, rest);
  ulong first = pair[0];
  if (first >> 16 == own >> 16) return;
  if (!clrun_is_concurrent(c, first, clock)) {
    // A tolerant read does not hide a plain one.
    if (first >> 18 == own >> 18 && (own & CLRUN_TOLERANT)) return;
    first = clrun_swap(pair, own);
    if (clrun_is_concurrent(c, first, clock)) pair[1] = first;
    return;
  }
  const ulong second = pair[1];
  if (second >> 18 == own >> 18) return;
  if (!clrun_is_concurrent(c, second, clock) ||
      (!clrun_is_of_group(c, first) && (uint)(first >> 38) / c->group_size == (uint)(second >> 38) / c->group_size))
    clrun_swap(pair + 1, own);
}

CLRUN_TINY void clrun_meet(Clrun c, uint site, ClrunOrigin o, ulong offset, uint access, __global volatile ulong* pair, uint other_access, ulong excuse) {
  const uint clock = other_access == clrun_reads ? clrun_any_time : clrun_clock_for(o);
  for (int i = 0; i < 2; ++i) {
    const ulong mark = pair[i];
    if (!(mark & excuse) && clrun_is_concurrent(c, mark, clock))
      return clrun_conflict(c, site, o, offset, access, mark, clock, mark & 0xFFFF, mark & CLRUN_KEPT ? clrun_writes : other_access);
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

CLRUN_TINY uint clrun_site_of_write(__global volatile ulong* cell) { return *(__global volatile uint*)(cell + clrun_notes); }
CLRUN_TINY ulong clrun_bit_for(ClrunOrigin o, ulong offset) { return 1UL << (((uint)offset >> o->shift) + o->id * 37) % 64; }

CLRUN_TINY void clrun_mark_read(Clrun c, uint site, ClrunOrigin o, ulong offset, __global volatile ulong* cell, ulong flags) {
  const uint clock = clrun_clock_for(o);
  // Each of the items that have stored one value may read it back. Their writes are in the way of any other.
  const bool has_stored = c->stored[clock] & clrun_bit_for(o, offset);
  if (has_stored && (cell[clrun_writer] & CLRUN_SHARED) && clrun_is_concurrent(c, cell[clrun_writer], clock)) return;
  clrun_join(c, cell + clrun_readers, clrun_any_time, flags | site);
  const ulong writer = cell[clrun_writer];
  if (!(has_stored && (writer & CLRUN_SHARED)) && clrun_is_concurrent(c, writer, clock))
    clrun_conflict(c, site, o, offset, clrun_reads, writer, clock, clrun_site_of_write(cell), clrun_writes);
  if (CLRUN_CELL > clrun_updaters && flags != CLRUN_TOLERANT)
    clrun_meet(c, site, o, offset, flags ? clrun_writes : clrun_reads, cell + clrun_updaters, clrun_updates, 0);
}

// `hash` is 0 if the value is not known.
CLRUN_TINY void clrun_mark_write(Clrun c, uint site, ClrunOrigin o, ulong offset, __global volatile ulong* cell, ulong hash) {
  const uint clock = clrun_clock_for(o), other_site = clrun_site_of_write(cell);
  ulong writer = cell[clrun_writer];
  bool is_same, is_concurrent;
  for (;;) {
    is_same = hash && (writer & (CLRUN_HASHED | 0xFFFF)) == hash;
    is_concurrent = clrun_is_concurrent(c, writer, clock);
    const ulong seen = clrun_swap_if(cell + clrun_writer, writer, clrun_mark(c, clock, hash | (!is_same ? 0 : is_concurrent ? CLRUN_SHARED : writer & CLRUN_SHARED)));
    if (seen == writer) break;
    writer = seen;
  }
  *(__global volatile uint*)(cell + clrun_notes) = site;
  c->stored[clock] |= clrun_bit_for(o, offset);
  if (is_concurrent && !is_same) return clrun_conflict(c, site, o, offset, clrun_writes, writer, clock, other_site, clrun_writes);
  if (CLRUN_CELL > clrun_updaters) clrun_meet(c, site, o, offset, clrun_writes, cell + clrun_updaters, clrun_updates, 0);
  // To store what is there already changes nothing for a reader.
  if (!is_same) clrun_meet(c, site, o, offset, clrun_writes, cell + clrun_readers, clrun_reads, 0);
}

CLRUN_TINY void clrun_mark_update(Clrun c, uint site, ClrunOrigin o, ulong offset, __global volatile ulong* cell) {
  const uint clock = clrun_clock_for(o);
  clrun_join(c, cell + clrun_updaters, clock, site);
  const ulong writer = cell[clrun_writer];
  if (clrun_is_concurrent(c, writer, clock))
    return clrun_conflict(c, site, o, offset, clrun_updates, writer, clock, clrun_site_of_write(cell), clrun_writes);
  clrun_meet(c, site, o, offset, clrun_updates, cell + clrun_readers, clrun_reads, CLRUN_TOLERANT);
}

// Whether some bytes have cells of their own. If they are only part of one, the host runs the copy again with finer cells.
CLRUN_TINY bool clrun_has_cells(Clrun c, ClrunOrigin o, ulong offset, uint size) {
  if (CLRUN_IS_BOUNDS_ONLY || !o->cells || c->is_mute) return false;
  const uint within = ((uint)offset | size) & ((1u << o->shift) - 1);
  if (within && (within & ~c->state->objects[o->id].finer)) atomic_or(&c->state->objects[o->id].finer, within);
  return !within;
}

// For a read, with its flags, or an atomic.
CLRUN_HOT void clrun_touch(Clrun c, uint site, ClrunOrigin o, ulong offset, uint size, uint access, ulong flags) {
  if (!clrun_has_cells(c, o, offset, size)) return;
  CLRUN_ROLLED for (const ulong end = offset + size; offset < end; offset += 1u << o->shift) {
    __global volatile ulong* cell = clrun_cell(c, o, offset);
    if (cell && access == clrun_reads) clrun_mark_read(c, site, o, offset, cell, flags);
    else if (cell && CLRUN_CELL > clrun_updaters) clrun_mark_update(c, site, o, offset, cell);
  }
}
