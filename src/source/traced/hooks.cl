
// The hooks of a traced copy. It has no shadow of global memory, so a ClrunTrace is passed in place of that.

#define CLRUN_TRACE(c) ((__global ClrunTrace*)(c)->cells)
#define CLRUN_TRACE_PART(c, type, at) ((__global type*)((__global uchar*)(c)->cells + CLRUN_TRACE(c)->at))

CLRUN_TINY ulong clrun_item_of(Clrun c) { return c->ordinal * c->group_size + (c->item - c->first_item); }

CLRUN_COLD uint clrun_mix(uint a, uint b) {
  uint h = (a ^ a >> 16) * 0x85EBCA6Bu + b;
  h = (h ^ h >> 15) * 0x9E3779B1u;
  h = (h ^ h >> 13) * 0xC2B2AE35u;
  return h ^ h >> 16;
}

CLRUN_COLD void clrun_trace_start(Clrun c) {
  c->task = CLRUN_TRACE(c)->task;
  c->is_followed = c->task == clrun_follows && clrun_item_of(c) == CLRUN_TRACE(c)->followed;
  c->is_companion = c->task == clrun_follows && c->ordinal == CLRUN_TRACE(c)->followed / c->group_size;
  c->nesting = c->pinned = c->pins = 0;
}

CLRUN_COLD void clrun_event(Clrun c, __private ClrunEvent* e, uint kind, uint site, ClrunOrigin o, long offset) {
  e->item = clrun_item_of(c), e->offset = offset, e->context = c->nesting, e->form = 0;
  e->site = site, e->object = o ? o->id : clrun_no_object, e->size = 0, e->kind = kind, e->kept = 0;
}

CLRUN_TINY uint clrun_entries(__private const ClrunEvent* e) { return 1 + (e->kept + sizeof(ClrunEvent) - 1) / sizeof(ClrunEvent); }

// With no `value`, it is read from the object.
CLRUN_COLD void clrun_put_event(__global ClrunEvent* to, __private const ClrunEvent* e, ClrunOrigin o, __private const uchar* value) {
  *to = *e;
  CLRUN_ROLLED for (uint i = 0; i < e->kept; ++i) {
    // The lanes before the first may lie outside the object.
    const ulong at = e->offset + i;
    ((__global uchar*)(to + 1))[i] = value                      ? value[i]
                                     : at >= o->size            ? 0
                                     : o->space == clrun_local  ? ((__local const volatile uchar*)o->base)[at]
                                     : o->space == clrun_global ? ((__global const volatile uchar*)o->base)[at]
                                                                : ((__constant uchar*)o->base)[at];
  }
}

// Returns its place. The room is followed by enough for one more event.
CLRUN_COLD uint clrun_add_to_log(Clrun c, __private const ClrunEvent* e, ClrunOrigin o, __private const uchar* value) {
  __global volatile ClrunTrace* t = CLRUN_TRACE(c);
  const uint at = t->log_used < t->log_room ? atomic_add(&t->log_used, clrun_entries(e)) : UINT_MAX;
  if (at < t->log_room) clrun_put_event(CLRUN_TRACE_PART(c, ClrunEvent, log_at) + at, e, o, value);
  else atomic_inc(&t->missed);
  return at;
}

CLRUN_COLD void clrun_add_to_path(Clrun c, __private const ClrunEvent* e, ClrunOrigin o, __private const uchar* value) {
  __global ClrunTrace* t = CLRUN_TRACE(c);
  if (c->is_mute || t->path_used >= t->path_room) return;
  clrun_put_event(CLRUN_TRACE_PART(c, ClrunEvent, path_at) + t->path_used, e, o, value);
  t->path_used += clrun_entries(e);
}

// The next turn of a loop does not take the place of what is in the path so far.
CLRUN_TINY void clrun_pin(Clrun c) {
  if (c->pins++ < 4) c->pinned = CLRUN_TRACE(c)->path_used;
}

// True if the event is to be logged. All items of a warp that get here together have the same answer.
CLRUN_COLD bool clrun_tally(Clrun c, uint counter) {
  __global const ClrunTrace* t = CLRUN_TRACE(c);
  if (c->task == clrun_counts) {
    __global uint* halves = CLRUN_TRACE_PART(c, uint, counts_at) + 2 * (c->ordinal % clrun_stripes * t->counters + counter);
    if (atomic_inc(halves) == UINT_MAX) atomic_inc(halves + 1);
    return false;
  }
  const uint chance = CLRUN_TRACE_PART(c, uint, chances_at)[counter];
  return chance == UINT_MAX || clrun_mix(clrun_mix(c->ordinal, (c->item - c->first_item) / t->warp << 16 | counter), c->nesting) < chance;
}

CLRUN_COLD void clrun_step(Clrun c, uint site) {
  if (c->task < clrun_counts || c->is_mute || !clrun_tally(c, 2 * site + 1)) return;
  ClrunEvent e;
  clrun_event(c, &e, clrun_stepped, site, 0, 0);
  clrun_add_to_log(c, &e, 0, 0);
}

CLRUN_COLD bool clrun_is_watched(Clrun c, ClrunOrigin o, long offset, uint size) {
  __global const ClrunTrace* t = CLRUN_TRACE(c);
  if (offset + size <= (long)t->lowest || offset >= (long)t->highest) return false;
  CLRUN_ROLLED for (uint i = 0; i < t->watched_count; ++i) {
    if (t->watched[i].object == o->id && offset + size > (long)t->watched[i].from && offset < (long)t->watched[i].to) return true;
  }
  return false;
}

CLRUN_COLD void clrun_trace_access(Clrun c, uint kind, uint site, ClrunOrigin o, long offset, uint form, uint size, __private const uchar* value) {
  const bool is_private = o->id >= clrun_first_private, loads = kind == clrun_loaded;
  if (c->is_mute || (is_private && (loads || !c->is_followed))) return;
  if (c->task == clrun_finds_stores && (loads || !clrun_is_watched(c, o, offset, size))) return;
  if (c->task == clrun_follows && !c->is_followed && (!c->is_companion || (loads && o->space == clrun_local && CLRUN_TRACE(c)->skips_local_loads))) return;
  if (c->task >= clrun_counts && !clrun_tally(c, 2 * site)) return;
  ClrunEvent e;
  clrun_event(c, &e, kind, site, o, offset);
  e.form = form, e.size = min(size, 0xFFFFu);
  const uint kept = loads || value ? min(size, (uint)clrun_most_kept) : 0;
  e.kept = c->task == clrun_finds_stores ? kept : 0;
  if (!is_private) e.context = clrun_add_to_log(c, &e, o, value);
  if (!c->is_followed) return;
  e.kept = kept;
  clrun_add_to_path(c, &e, o, value);
  if (!loads && clrun_is_watched(c, o, offset, size)) clrun_pin(c);
}

CLRUN_COLD void clrun_trace_stray(Clrun c, uint site, ClrunOrigin o, long offset, bool writes, long index, ulong stride) {
  if (!c->is_followed) return;
  ClrunEvent e;
  clrun_event(c, &e, writes ? clrun_miswritten : clrun_misread, site, o, offset);
  const ClrunStray stray = {index, stride};
  e.kept = sizeof stray;
  clrun_add_to_path(c, &e, 0, (__private const uchar*)&stray);
  clrun_pin(c);
}

// A group's items share the elements, as they do on a GPU.
CLRUN_COLD void clrun_trace_copy(Clrun c, uint site, ClrunOrigin o, long offset, size_t count, size_t stride, uint size, bool writes) {
  const uint form = 1 | (31 - clz(size)) << 18;
  CLRUN_ROLLED for (size_t i = c->item - c->first_item; i < count; i += c->group_size)
    clrun_trace_access(c, writes ? clrun_stored : clrun_loaded, site, o, offset + i * stride * size, form, size, 0);
}

CLRUN_COLD void clrun_trace_mark(Clrun c, uint kind, uint site, long number) {
  if (!c->is_followed) return;
  ClrunEvent e;
  clrun_event(c, &e, kind, site, 0, number);
  clrun_add_to_path(c, &e, 0, 0);
}

CLRUN_COLD void clrun_trace_value(Clrun c, uint kind, uint site, __private const uchar* value, uint size) {
  if (!c->is_followed) return;
  ClrunEvent e;
  clrun_event(c, &e, kind, site, 0, 0);
  e.size = e.kept = min(size, (uint)clrun_most_kept);
  clrun_add_to_path(c, &e, 0, value);
}

CLRUN_COLD void clrun_trace_pointer(Clrun c, uint site, ClrunOrigin o, size_t address, uint space) {
  if (!c->is_followed || !o) return;
  ClrunEvent e;
  clrun_event(c, &e, clrun_pointed, site, o, (ptrdiff_t)(address - clrun_base(o, space)));
  clrun_add_to_path(c, &e, 0, 0);
}

// `start` is where the turn before it starts in the path. Returns the same for this one.
CLRUN_COLD uint clrun_trace_turn(Clrun c, uint site, uint turn, uint start) {
  if (!c->is_followed) return 0;
  __global ClrunTrace* t = CLRUN_TRACE(c);
  if (turn > t->kept_turns && c->pinned <= start) t->path_used = start;
  start = t->path_used;
  clrun_trace_mark(c, clrun_turned, site, turn);
  return start;
}

// The last item to get there sees what all have stored, and none has gone on.
CLRUN_COLD void clrun_trace_barrier(Clrun c, uint site, uint items) {
  if (!c->is_companion) return;
  clrun_trace_mark(c, clrun_passed, site, 0);
  __global ClrunTrace* t = CLRUN_TRACE(c);
  if (t->shown == clrun_no_object) return;
  mem_fence(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
  if (atomic_inc(&t->arrivals) % items != items - 1) return;
  mem_fence(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
  ClrunEvent e;
  clrun_event(c, &e, clrun_passed, site, 0, 0);
  clrun_add_to_log(c, &e, 0, 0);
  ClrunOrigin o = c->objects + t->shown;
  // Its declaration may be yet to come.
  CLRUN_ROLLED for (ulong at = 0; o->space == clrun_local && at < o->size; at += clrun_most_kept) {
    clrun_event(c, &e, clrun_held, site, o, at);
    e.size = e.kept = min(o->size - at, (ulong)clrun_most_kept);
    clrun_add_to_log(c, &e, o, 0);
  }
}
