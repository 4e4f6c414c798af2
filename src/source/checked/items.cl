// The hooks of a checked copy, part 1: work-items, findings, fuel and barriers.
// The rewriter defines CLRUN_OBJECTS, CLRUN_SPARE, CLRUN_CELL, CLRUN_SUB_BITS, CLRUN_FENCE_BITS, CLRUN_GENERIC,
// CLRUN_HOT and CLRUN_IS_BOUNDS_ONLY.

#define CLRUN_COLD static __attribute__((noinline))
#define CLRUN_TINY static inline __attribute__((always_inline))
#define CLRUN_ROLLED _Pragma("unroll 1")

enum { clrun_private, clrun_global, clrun_local, clrun_constant, clrun_generic };

// What a pointer has come from.
typedef struct {
  size_t base;
#if CLRUN_GENERIC
  size_t generic_base;
#endif
  ulong size;
  ulong cells;
  __private uchar* bytes;  // The shadow of a private object. 0x80 is an unset byte, and a pointer's is its object.
  ushort id;
  uchar space, shift, has_poison;
} ClrunObject;
typedef __private ClrunObject* ClrunOrigin;

// The words at the start of a slot.
enum { clrun_votes, clrun_gave_up = 3, clrun_acquired };
// Which barriers a clock counts.
enum { clrun_local_time, clrun_global_time, clrun_any_time };

typedef struct {
  __global volatile ClrunState* state;
  __global volatile uint* slot;
  __global volatile ulong* cells;
  ulong ordinal;
  size_t group[3], id[3];
  uint item, first_item, group_size;
  uint time[3];
  ulong stored[2];  // For a space, a bit for each of some cells that it has stored to since the last barrier.
  uint fuel, accesses, turns, group_turns, votes;
  uint suspect, suspect_scope;  // A condition on which the group has disagreed.
  uchar is_astray;              // This item would truly have gone the other way.
  uchar is_stopped;             // The same in all of a group.
  uchar is_mute;                // It has left its true path, so what it does means nothing.
  uchar is_spent, fenced, has_acquired;
  uint shadow;         // Of the number that a load or a function has just given.
  ClrunOrigin origin;  // The same for a pointer.
  uint unset_site, unset_object;  // Of the latest load that gave an unset value.
  ulong unset_offset;
#ifdef CLRUN_TRACES
  uint task, nesting;
  uint pinned, pins;                // How much of the path must stay, and how often that was asked for.
  uchar is_followed, is_companion;  // A companion is of the followed item's group.
#endif
  ClrunObject objects[CLRUN_OBJECTS], unset;
  ulong16 spare[CLRUN_SPARE];
} ClrunItem;
typedef __private ClrunItem* Clrun;

// What a traced copy hears of. See traced/hooks.cl.
#ifdef CLRUN_TRACES
CLRUN_COLD void clrun_trace_access(Clrun c, uint kind, uint site, ClrunOrigin o, long offset, uint form, uint size, __private const uchar* value);
CLRUN_COLD void clrun_trace_stray(Clrun c, uint site, ClrunOrigin o, long offset, bool writes, long index, ulong stride);
CLRUN_COLD void clrun_trace_copy(Clrun c, uint site, ClrunOrigin o, long offset, size_t count, size_t stride, uint size, bool writes);
CLRUN_COLD void clrun_trace_barrier(Clrun c, uint site, uint items);
#define CLRUN_TRACED(call) call
#else
#define CLRUN_TRACED(call) (void)0
#endif

// A clock has 20 bits. From the top, they count barriers of the group, barriers of the sub-group, and fences.
// A count that has run out stays there, and then puts all in order.
#define CLRUN_LOW_BITS (CLRUN_SUB_BITS + CLRUN_FENCE_BITS)
#define CLRUN_LAST_TIME ((1u << (20 - CLRUN_LOW_BITS)) - 1)
#define CLRUN_LAST_SUB_TIME ((1u << CLRUN_LOW_BITS) - (1u << CLRUN_FENCE_BITS))
#define CLRUN_LAST_FENCE ((1u << CLRUN_FENCE_BITS) - 1)

// A row of groups stands for any of the kernel's own. False for an item that is beyond the range.
CLRUN_COLD bool clrun_start(Clrun c, __global ClrunState* state, __global ulong* slots, __global ulong* cells, size_t slot, uint local_id) {
  c->ordinal = state->first_group + slot;
  ulong group = state->sampled ? state->sample[c->ordinal] : c->ordinal;
  uint within = local_id;
  bool is_in_range = true;
  c->group_size = 1;
  CLRUN_ROLLED for (int d = 0; d < 3; ++d) {
    const uint extent = state->local_size[d];
    const ulong further = group < state->groups[d] ? 0 : group / state->groups[d];
    const uint rest = within < extent ? 0 : within / extent;
    c->group[d] = group - further * state->groups[d];
    c->id[d] = c->group[d] * extent + (within - rest * extent);
    is_in_range &= c->id[d] < state->global_size[d];
    c->group_size *= extent;
    group = further, within = rest;
  }
  c->state = state;
  c->cells = cells;
  c->slot = (__global uint*)(slots + slot * state->slot_words);
  const bool is_late = (c->ordinal + 1) * c->group_size > 1u << clrun_item_bits;
  c->first_item = (is_late ? c->ordinal % ((1u << clrun_item_bits) / c->group_size) : c->ordinal) * c->group_size;
  c->item = c->first_item + local_id;
  c->time[0] = c->time[1] = c->time[2] = 1 << CLRUN_LOW_BITS;
  c->stored[0] = c->stored[1] = 0;
  c->is_mute = c->is_spent = c->state->spent > state->most_work;
  c->fuel = c->is_spent ? 0 : state->fuel;
  c->accesses = c->turns = c->group_turns = c->votes = c->suspect = c->suspect_scope = c->unset_site = 0;
  c->is_astray = c->is_stopped = c->fenced = c->has_acquired = 0;
  c->unset.id = clrun_no_object;
  c->unset.size = c->unset.base = 0;
  CLRUN_ROLLED for (uint i = 0; i < CLRUN_OBJECTS; ++i) {
    __global const ClrunExtent* extent = state->objects + i;
    ClrunOrigin o = c->objects + i;
    o->id = i;
    o->base = 0;
    o->space = clrun_private;
    o->size = extent->size;
    o->shift = extent->shift;
    o->has_poison = extent->poison_size;
    o->cells = extent->cells;
  }
  return is_in_range;
}

CLRUN_TINY bool clrun_begin(Clrun c, __global ClrunState* state, __global ulong* slots, __global ulong* cells) {
  const size_t slot = get_group_id(0) + get_num_groups(0) * (get_group_id(1) + get_num_groups(1) * get_group_id(2));
  return clrun_start(c, state, slots, cells, slot, get_local_id(0) + state->local_size[0] * (get_local_id(1) + state->local_size[1] * get_local_id(2)));
}

CLRUN_TINY uint clrun_work(Clrun c) { return c->accesses + c->turns / clrun_turns_per_access; }

CLRUN_COLD void clrun_end(Clrun c) {
  if (c->is_stopped && !c->is_spent) c->state->has_parted = 1;
  if (c->state->fuel == UINT_MAX) return;
  const uint work = clrun_work(c);
  const uint before = work ? atomic_add(c->state->work + c->ordinal % clrun_counters * 16, work) : 0;
  const uint units = ((before + work) >> clrun_work_shift) - (before >> clrun_work_shift);
  if (units) atomic_add(&c->state->spent, units);
  if (c->is_spent) atomic_inc(&c->state->stopped_items);
}

// Tells an object where it lies.
#define CLRUN_PLACE_CONSTANT(o, in, p) ((o)->space = in, (o)->base = (size_t)(p))
#if CLRUN_GENERIC
#define CLRUN_PLACE(o, in, p) (CLRUN_PLACE_CONSTANT(o, in, p), (o)->generic_base = (size_t)(const volatile void*)(p))
#else
#define CLRUN_PLACE CLRUN_PLACE_CONSTANT
#endif

#define CLRUN_PLAN(c, field) ((__global const ClrunState*)(c)->state)->field
CLRUN_TINY uint clrun_get_work_dim(Clrun c) { return CLRUN_PLAN(c, dimensions); }
CLRUN_TINY size_t clrun_get_group_id(Clrun c, uint d) { return d < 3 ? c->group[d] : 0; }
CLRUN_TINY size_t clrun_get_num_groups(Clrun c, uint d) { return d < 3 ? CLRUN_PLAN(c, groups[d]) : 1; }
CLRUN_TINY size_t clrun_get_global_size(Clrun c, uint d) { return d < 3 ? CLRUN_PLAN(c, global_size[d]) : 1; }
CLRUN_TINY size_t clrun_get_global_offset(Clrun c, uint d) { return d < 3 ? CLRUN_PLAN(c, offset[d]) : 0; }
CLRUN_TINY size_t clrun_get_global_id(Clrun c, uint d) { return d < 3 ? CLRUN_PLAN(c, offset[d]) + c->id[d] : 0; }
CLRUN_TINY size_t clrun_get_global_linear_id(Clrun c) {
  return (c->id[2] * CLRUN_PLAN(c, global_size[1]) + c->id[1]) * CLRUN_PLAN(c, global_size[0]) + c->id[0];
}

CLRUN_COLD void clrun_record(Clrun c, uint kind, uint site, uint other_site, uint object, uint other_item, ulong a, ulong b, ulong third) {
  const uint key = ((site * 0x9E3779B1u + other_site) * 0x85EBCA6Bu + object) * 0xC2B2AE35u + kind * 2 | 0x80000000u;
  CLRUN_ROLLED for (uint i = 0; i < clrun_most_findings; ++i) {
    __global volatile ClrunFinding* f = c->state->findings + ((key >> 16) + i) % clrun_most_findings;
    const uint owner = f->key ? f->key : atomic_cmpxchg(&f->key, 0, key);
    if (owner && owner != key) continue;
    // The lowest item is the one to show. No item waits for the lock.
    if ((f->is_filled && c->item >= f->item) || atomic_xchg(&f->lock, 1)) return;
    f->is_filled = 1, f->ordinal = c->ordinal;
    f->kind = kind, f->site = site, f->other_site = other_site, f->object = object;
    f->item = c->item, f->other_item = other_item, f->a = a, f->b = b, f->c = third;
    mem_fence(CLK_GLOBAL_MEM_FENCE);
    atomic_xchg(&f->lock, 0);
    return;
  }
}

// Once an item has left out some of its work, what it does means nothing, nor after a barrier what its group does.
CLRUN_COLD void clrun_report(Clrun c, uint kind, uint site, uint other_site, uint object, uint other_item, ulong a, ulong b, ulong third) {
  const uint gave_up = c->slot[clrun_gave_up];
  if (c->is_mute || (gave_up && ~gave_up < c->time[clrun_any_time] >> CLRUN_FENCE_BITS)) return;
  clrun_record(c, kind, site, other_site, object, other_item, a, b, third);
}

CLRUN_COLD void clrun_give_up(Clrun c, uint site, uint turns) {
  // Of the loops that it is in, the one with the most turns is the one that may never end.
  if (!c->is_stopped && turns > c->state->fuel / 4096) clrun_record(c, clrun_long_loop, site, 0, 0, 0, turns, 0, 0);
  atomic_max(c->slot + clrun_gave_up, ~(c->time[clrun_any_time] >> CLRUN_FENCE_BITS));
  c->is_mute = c->is_spent = 1;
  c->fuel = 0;
}

// Before each turn of a loop that has no barrier, with its number. False ends the loop.
CLRUN_TINY bool clrun_turn(Clrun c, uint site, uint turns) {
  if ((++c->turns < clrun_most_fuel && clrun_work(c) < c->fuel) || c->fuel == UINT_MAX) return true;
  clrun_give_up(c, site, turns);
  return false;
}

// The same for one that has. All of a group get the same answer.
CLRUN_COLD bool clrun_group_turn(Clrun c, uint site, uint turns) {
  if (c->suspect == site) c->suspect = 0;
  if (c->is_stopped && !c->suspect) return c->is_mute = 1, false;
  if (c->state->fuel == UINT_MAX || ++c->group_turns <= c->state->fuel / 4) return true;
  clrun_give_up(c, site, turns);
  c->is_stopped = 1;
  return false;
}

// For what all of a group must reach.
CLRUN_TINY void clrun_gather(Clrun c, uint site) {
  if (c->suspect && c->is_astray) clrun_record(c, clrun_divergence, site, c->suspect, clrun_no_object, 0, 0, 0, 0);
  c->suspect = 0;
}

CLRUN_TINY void clrun_count_fence(Clrun c) {
  for (int i = 0; i < 3; ++i) c->time[i] += (c->time[i] & CLRUN_LAST_FENCE) != CLRUN_LAST_FENCE;
}

CLRUN_TINY void clrun_fence(Clrun c, uint flags) {
  c->fenced |= (flags & CLK_GLOBAL_MEM_FENCE ? 1 << clrun_global_time : 0) | (flags & CLK_LOCAL_MEM_FENCE ? 1 << clrun_local_time : 0);
  clrun_count_fence(c);
}

CLRUN_COLD void clrun_pass_barrier(Clrun c, uint site, uint flags, bool is_of_group) {
  if (is_of_group) clrun_gather(c, site);
  c->is_mute |= c->is_stopped;
  // Kernels rely on any barrier to hand a group's stores to the item that then fences.
  clrun_fence(c, flags & CLK_GLOBAL_MEM_FENCE);
  for (int i = 0; i < 3; ++i) {
    if (i != clrun_any_time && !(flags & (i == clrun_local_time ? CLK_LOCAL_MEM_FENCE : CLK_GLOBAL_MEM_FENCE))) continue;
    if (is_of_group) c->time[i] = min((c->time[i] >> CLRUN_LOW_BITS) + 1, CLRUN_LAST_TIME) << CLRUN_LOW_BITS;
    else if ((c->time[i] & CLRUN_LAST_SUB_TIME) != CLRUN_LAST_SUB_TIME) c->time[i] += 1 << CLRUN_FENCE_BITS;
    if (is_of_group && i != clrun_any_time) c->stored[i] = 0;
  }
}

// The shadow is in global memory.
#define clrun_barrier(c, site, flags) \
  (clrun_pass_barrier(c, site, flags, true), \
   CLRUN_TRACED(clrun_trace_barrier(c, site, get_local_size(0) * get_local_size(1) * get_local_size(2))), \
   barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE))
#define clrun_sub_group_barrier(c, site, flags) \
  (clrun_pass_barrier(c, site, flags, false), sub_group_barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE))

CLRUN_COLD void clrun_cast_vote(Clrun c, bool value) {
  __global volatile uint* votes = c->slot + clrun_votes + c->votes % 3;
  if (!(*votes & (value ? 1 : 2))) atomic_or(votes, value ? 1 : 2);
  // All have read the next word before the last vote, and none writes it before this one is over.
  if (c->item == c->first_item) c->slot[clrun_votes + (c->votes + 1) % 3] = 0;
}

CLRUN_COLD bool clrun_count_votes(Clrun c, uint site, uint scope, bool value, bool towards_barrier) {
  const uint votes = c->slot[clrun_votes + c->votes++ % 3];
  if (votes != 3) return votes == 1;
  // An item that is out of fuel has set its flag before it voted.
  if (!c->is_stopped) c->suspect = site, c->suspect_scope = scope, c->is_astray = value != towards_barrier && !c->slot[clrun_gave_up];
  c->is_stopped = 1;
  if (value != towards_barrier) c->is_mute = 1, c->fuel = min(c->fuel, clrun_work(c) + 256);
  return towards_barrier;
}

// For a condition that governs a barrier. If the items disagree, all go towards the barrier, since a driver may crash
// or hang otherwise. It is a fault if they get there before they leave `scope`.
#define clrun_vote(c, site, scope, value, towards_barrier) \
  ({ const bool clrun_choice = (value); \
     clrun_cast_vote(c, clrun_choice); \
     barrier(CLK_GLOBAL_MEM_FENCE); \
     clrun_count_votes(c, site, scope, clrun_choice, towards_barrier); })

// For the end of a block that has a barrier. If items can leave one by different ways, PoCL sends all the first one's way.
CLRUN_COLD void clrun_rejoin(Clrun c) { (void)c->state->zero; }

CLRUN_TINY void clrun_leave(Clrun c, uint scope) {
  if (c->suspect_scope == scope) c->suspect = 0;
}


