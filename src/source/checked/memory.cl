// The hooks of a checked copy, part 4: loads and stores. Each returns the address to use, which for a bad one is harmless.

// A form is a constant that describes an access: its lanes as bits, then the logarithms of their size and of its alignment.
#define CLRUN_LANES(form) ((form) & 0xFFFF)
#define CLRUN_LANE_SIZE(form) (1u << ((form) >> 16 & 3))
#define CLRUN_ALIGNMENT(form) (1u << ((form) >> 18 & 7))
#define CLRUN_SPACE(form) ((form) >> 21 & 7)
#define CLRUN_IS_TOLERANT(form) ((form) >> 24 & 1)
#define CLRUN_IS_REAL(form) ((form) >> 25 & 1)
// An address for which a stray index has been reported.
#define CLRUN_STRAY (~(size_t)0)

CLRUN_TINY size_t clrun_base(ClrunOrigin o, uint space) {
#if CLRUN_GENERIC
  if (space == clrun_generic) return o->generic_base;
#endif
  return o->base;
}

// For a pointer that has lost its object, as one does that is made from an integer.
CLRUN_COLD ClrunOrigin clrun_find(Clrun c, size_t address, uint space) {
  CLRUN_ROLLED for (uint i = 0; i < CLRUN_OBJECTS; ++i) {
    ClrunOrigin o = c->objects + i;
    const bool is_in_space = o->space == space || (space == clrun_generic && o->space != clrun_constant && o->space != clrun_private);
    if (is_in_space && address - clrun_base(o, space) < o->size) return o;
  }
  return 0;
}

CLRUN_COLD size_t clrun_somewhere_harmless(Clrun c, ClrunOrigin o, uint space, ulong size) {
  if (space == clrun_private) return (size_t)c->spare;
#if CLRUN_GENERIC
  if (space == clrun_generic) return (size_t)(void*)c->spare;
#endif
  if (space == clrun_global) return (size_t)(c->state + 1) + 127 & ~(size_t)127;
  // The copy has no local memory of its own, so that it fits wherever the kernel does.
  ClrunOrigin largest = o && o->id != clrun_no_object && o->size >= size ? o : 0;
  CLRUN_ROLLED for (uint i = 0; i < CLRUN_OBJECTS; ++i) {
    if (c->objects[i].space == space && (!largest || (largest->size < size && c->objects[i].size > largest->size))) largest = c->objects + i;
  }
  return largest ? largest->base : 0;
}

CLRUN_COLD size_t clrun_stray(Clrun c, uint site, ClrunOrigin o, size_t address, uint space, bool writes, long index, ulong stride) {
  const bool is_known = o && o->id != clrun_no_object;
  clrun_report(c, writes ? clrun_bad_write : clrun_bad_read, site, 0, is_known ? o->id : clrun_no_object, 0,
               is_known ? (ptrdiff_t)(address - clrun_base(o, space)) : 0, index, stride);
  CLRUN_TRACED(clrun_trace_stray(c, site, is_known ? o : 0, is_known ? (ptrdiff_t)(address - clrun_base(o, space)) : 0, writes, index, stride));
  return CLRUN_STRAY;
}

CLRUN_COLD size_t clrun_refuse(Clrun c, uint site, ClrunOrigin o, size_t address, uint from, uint to, uint form, bool writes) {
  const uint space = CLRUN_SPACE(form);
  const ulong offset = o ? (ptrdiff_t)(address - clrun_base(o, space)) : 0;
  if (address == CLRUN_STRAY) {
  } else if (o == &c->unset) {
    clrun_report_unset(c, site, 0, clrun_in_address, clrun_no_object, 0);
  } else if (o && offset + from < o->size && offset + to <= o->size) {
    clrun_report(c, clrun_misaligned, site, 0, o->id, 0, offset, CLRUN_ALIGNMENT(form), 0);
  } else {
    clrun_stray(c, site, o, address + from, space, writes, to - from, 0);
  }
  return clrun_somewhere_harmless(c, o, space, to);
}

// Returns from a hook unless the bytes `from` to `to` lie in an object, and gives `offset`. There is no list of private
// objects or of string literals, so an address that may be one of those is believed, unless it is near null. Mesa counts private
// addresses from 0.
#define CLRUN_IS_NEAR_NULL (address + 4096 <= 8192 && (space != clrun_private || (size_t)c >> 20))
#define CLRUN_REACH(from, to, writes) \
  const uint space = CLRUN_SPACE(form); \
  if (!o && space != clrun_private) o = clrun_find(c, address, space); \
  if (!o && !CLRUN_IS_NEAR_NULL && space != clrun_global && space != clrun_local) return address; \
  const ulong offset = o ? (ptrdiff_t)(address - clrun_base(o, space)) : 0; \
  if (!o || offset + (from) >= o->size || offset + (to) > o->size || offset % CLRUN_ALIGNMENT(form)) \
    return clrun_refuse(c, site, o, address, from, to, form, writes); \
  const uint lies_in = space == clrun_generic ? o->space : space; \
  ++c->accesses

#define CLRUN_REACH_LANES(writes) \
  const uint lanes = CLRUN_LANES(form), size = CLRUN_LANE_SIZE(form), first = 31 - clz(lanes & -lanes), end = 32 - clz(lanes); \
  CLRUN_REACH(first * size, end * size, writes)

// What is passed only as const is not put back after the run. The plain kernel shows that it is damaged.
#define CLRUN_SPARE_INPUTS(size) \
  if (lies_in == clrun_global && !o->cells) return clrun_somewhere_harmless(c, o, space, size)

CLRUN_TINY __global volatile uchar* clrun_set_bytes(Clrun c, ClrunOrigin o) {
  return (__global volatile uchar*)c->slot + CLRUN_PLAN(c, objects[o->id].set_bytes);
}

// An output starts as poison. An integer may be given that very value, so it must also have no mark of a write.
CLRUN_COLD bool clrun_is_poison(Clrun c, ClrunOrigin o, ulong offset, uint size) {
  __global const volatile uchar* bytes = (__global const uchar*)o->base + offset;
  const ulong poison = CLRUN_PLAN(c, objects[o->id].poison);
  if (size != o->has_poison || offset % size) return false;
  CLRUN_ROLLED for (uint i = 0; i < size; ++i) {
    if (bytes[i] != (uchar)(poison >> 8 * i)) return false;
  }
  if (!o->cells) return true;
  __global volatile ulong* cell = clrun_cell(c, o, offset);
  return cell && !cell[clrun_writer] && (CLRUN_CELL == clrun_updaters || !cell[clrun_updaters]);
}

// Shifted by a lane, these give its bit of a shadow, and a bit in the upper half if it is to have a site.
enum { clrun_partly = 1, clrun_wholly = 0x10001 };
CLRUN_TINY uint clrun_how_unset(Clrun c, ClrunOrigin o, uint lies_in, ulong offset, uint size) {
  if (lies_in == clrun_global) return o->has_poison && clrun_is_poison(c, o, offset, size) ? clrun_wholly : 0;
  if (lies_in == clrun_private ? !o->bytes : lies_in != clrun_local) return 0;
  if (lies_in == clrun_local && size == 4 && offset % 4 == 0 && *(__global volatile uint*)(clrun_set_bytes(c, o) + offset) == 0x01010101) return 0;
  uint bytes = 0;
  CLRUN_ROLLED for (uint i = 0; i < size; ++i) bytes += lies_in == clrun_private ? o->bytes[offset + i] >> 7 : !clrun_set_bytes(c, o)[offset + i];
  return bytes == size ? clrun_wholly : bytes ? clrun_partly : 0;
}

CLRUN_TINY void clrun_set(Clrun c, ClrunOrigin o, uint lies_in, ulong offset, uint size, bool is_unset) {
  CLRUN_ROLLED for (uint i = 0; i < size; ++i) {
    if (lies_in == clrun_local) clrun_set_bytes(c, o)[offset + i] = !is_unset;
    if (lies_in == clrun_private && o->bytes) o->bytes[offset + i] = is_unset ? 0x80 : 0;
  }
}

// For a plain store. `value` has its first `known` bytes, and `holes`, which may be null, a '0' for each that is padding.
CLRUN_HOT void clrun_write(Clrun c, uint site, ClrunOrigin o, ulong offset, uint size, __private const uchar* value, uint known, __constant char* holes) {
  if (!clrun_has_cells(c, o, offset, size)) return;
  const uint step = 1u << o->shift, unit = max((uint)o->has_poison, 1u);
  CLRUN_ROLLED for (uint from = 0; from < size; from += step) {
    const ulong at = offset + from;
    __global volatile ulong* cell = clrun_cell(c, o, at);
    if (!cell) continue;
    uint hash = 0;
    bool keeps = known;
    CLRUN_ROLLED for (uint i = from; i < min(known, from + step); ++i) {
      if (holes && holes[i] == '0') continue;
      hash = hash * 257 + value[i];
      keeps = keeps && value[i] == (o->space == clrun_local ? ((__local const volatile uchar*)o->base)[offset + i] : ((__global const volatile uchar*)o->base)[offset + i]);
    }
    // A store that changes nothing races with what a read races with, unless another item has just stored that value.
    if (keeps && !clrun_is_concurrent(c, cell[clrun_writer], clrun_clock_for(o)) && !clrun_how_unset(c, o, o->space, at & -(ulong)unit, unit))
      clrun_touch(c, site, o, at, step, clrun_reads, CLRUN_KEPT);
    else clrun_mark_write(c, site, o, at, cell, known ? CLRUN_HASHED | hash % 65521 : 0);
  }
}

CLRUN_TINY void clrun_touch_lanes(Clrun c, uint site, ClrunOrigin o, ulong offset, uint lanes, uint size, uint access, ulong flags, __private const uchar* value) {
  while (lanes) {
    const uint first = 31 - clz(lanes & -lanes), rest = ~(lanes >> first), count = 31 - clz(rest & -rest);
    // A vector of three has a fourth lane that nothing else can be using.
    const bool is_whole = lanes == 7 && offset % (4 * size) == 0 && 1u << o->shift == 4 * size;
    const uint from = first * size, bytes = (is_whole ? 4 : count) * size;
    if (access == clrun_writes) clrun_write(c, site, o, offset + from, bytes, value + from, value ? count * size : 0, 0);
    else clrun_touch(c, site, o, offset + from, bytes, access, flags);
    lanes &= ~0u << (first + count);
  }
}

CLRUN_HOT size_t clrun_load(Clrun c, uint site, ClrunOrigin o, size_t address, uint form) {
  c->shadow = 0;
  CLRUN_REACH_LANES(false);
  CLRUN_TRACED(clrun_trace_access(c, clrun_loaded, site, o, offset, form, end * size, 0));
  if (CLRUN_IS_BOUNDS_ONLY) return address;
  uint unset = 0;
  CLRUN_ROLLED for (uint i = first; i < end; ++i) unset |= (lanes >> i & 1 ? clrun_how_unset(c, o, lies_in, offset + i * size, size) : 0) << i;
  // The poison of floats is a NaN, which is a shadow of its own for the checks of results.
  if (unset) {
    c->shadow = (unset >> 16 ? site | (lies_in == clrun_global && CLRUN_IS_REAL(form)) << 15 : 0) << 16 | (unset & 0xFFFF);
    c->unset_site = site, c->unset_object = o->id, c->unset_offset = offset + (31 - clz(unset & -unset)) * size;
  }
  if (lies_in != clrun_private) clrun_touch_lanes(c, site, o, offset, lanes, size, clrun_reads, CLRUN_IS_TOLERANT(form) ? CLRUN_TOLERANT : 0, 0);
  return address;
}

// For an access that needs no more than the checks of its indices.
CLRUN_TINY size_t clrun_pass(Clrun c, uint site, ClrunOrigin o, size_t address, uint form) {
  return address == CLRUN_STRAY ? clrun_somewhere_harmless(c, o, CLRUN_SPACE(form), CLRUN_ALIGNMENT(form)) : address;
}

// `value` is all lanes, or null if it is not known.
CLRUN_HOT size_t clrun_store(Clrun c, uint site, ClrunOrigin o, size_t address, uint form, uint shadow, __private const uchar* value) {
  CLRUN_REACH_LANES(true);
  CLRUN_TRACED(clrun_trace_access(c, clrun_stored, site, o, offset, form, end * size, value));
  CLRUN_SPARE_INPUTS(end * size);
  if (CLRUN_IS_BOUNDS_ONLY) return address;
  if (lies_in == clrun_global && shadow && !(shadow >> 31)) clrun_report_unset(c, site, shadow, clrun_in_result, o->id, offset + (31 - clz(shadow & -shadow)) * size);
  if (lies_in != clrun_private) clrun_touch_lanes(c, site, o, offset, lanes, size, CLRUN_IS_TOLERANT(form) ? clrun_updates : clrun_writes, 0, value);
  CLRUN_ROLLED for (uint i = first; lies_in != clrun_global && i < end; ++i) {
    if (lanes >> i & 1) clrun_set(c, o, lies_in, offset + i * size, size, clrun_if_whole(shadow) >> i & 1);
  }
  return address;
}

CLRUN_COLD size_t clrun_atomic(Clrun c, uint site, ClrunOrigin o, size_t address, uint form, bool reads, bool writes) {
  CLRUN_REACH_LANES(writes);
  CLRUN_TRACED(clrun_trace_access(c, writes ? clrun_updated : clrun_loaded, site, o, offset, form, size, 0));
  if (writes) CLRUN_SPARE_INPUTS(size);
  if (reads && clrun_how_unset(c, o, lies_in, offset, size) == clrun_wholly) clrun_report_unset(c, site, 0, clrun_in_atomic, o->id, offset);
  if (writes) clrun_set(c, o, lies_in, offset, size, false);
  if (lies_in != clrun_private) clrun_touch(c, site, o, offset, size, writes ? clrun_updates : clrun_reads, CLRUN_TOLERANT);
  return address;
}

// For a struct or a pointer, whose shadow is bytes as those of a private object.
CLRUN_COLD size_t clrun_load_bytes(Clrun c, uint site, ClrunOrigin o, size_t address, uint form, uint size, __private uchar* shadow) {
  CLRUN_ROLLED for (uint i = 0; i < size; ++i) shadow[i] = 0;
  CLRUN_REACH(0, size, false);
  CLRUN_TRACED(clrun_trace_access(c, clrun_loaded, site, o, offset, form, size, 0));
  CLRUN_ROLLED for (uint i = 0; i < size; ++i) {
    if (lies_in == clrun_private && o->bytes) shadow[i] = o->bytes[offset + i];
    if (lies_in == clrun_local && !clrun_set_bytes(c, o)[offset + i]) shadow[i] = 0x80;
  }
  if (lies_in != clrun_private) clrun_touch(c, site, o, offset, size, clrun_reads, 0);
  return address;
}

// A null `shadow` is all set. `holes` has a '1' for each byte that must be set, and may be null too.
CLRUN_COLD size_t clrun_store_bytes(Clrun c, uint site, ClrunOrigin o, size_t address, uint form, uint size, __private const uchar* shadow, __constant char* holes, __private const uchar* value) {
  CLRUN_REACH(0, size, true);
  CLRUN_TRACED(clrun_trace_access(c, clrun_stored, site, o, offset, form, size, value));
  CLRUN_SPARE_INPUTS(size);
  if (lies_in != clrun_private) clrun_write(c, site, o, offset, size, value, value ? size : 0, holes);
  CLRUN_ROLLED for (uint i = 0; i < size; ++i) {
    const uchar own = shadow ? shadow[i] : 0;
    if (lies_in == clrun_private && o->bytes) o->bytes[offset + i] = own;
    if (lies_in == clrun_local) clrun_set_bytes(c, o)[offset + i] = !(own & 0x80);
    if (lies_in != clrun_global || !(own & 0x80) || (holes && holes[i] != '1')) continue;
    clrun_report_unset(c, site, 0, clrun_in_result, o->id, offset + i);
    break;
  }
  return address;
}

CLRUN_TINY void clrun_own(ClrunOrigin o, uint id, ulong size) { o->id = id, o->size = size, o->bytes = 0, o->cells = 0; }

CLRUN_COLD void clrun_fill(__private uchar* bytes, uint size, __private const uchar* from, uchar otherwise) {
  CLRUN_ROLLED for (uint i = 0; i < size; ++i) bytes[i] = from ? from[i] : otherwise;
}

CLRUN_COLD void clrun_fill_lanes(__private uchar* bytes, uint size, uint lane_size, uint shadow) {
  CLRUN_ROLLED for (uint i = 0; i < size; ++i) bytes[i] = shadow >> i / lane_size & 1 ? 0x80 : 0;
}

CLRUN_COLD uint clrun_lanes_in(__private const uchar* bytes, uint lane_size, uint count, uint site) {
  uint lanes = 0;
  CLRUN_ROLLED for (uint i = 0; bytes && i < count; ++i) lanes |= (uint)(bytes[i * lane_size] >> 7) << i;
  return clrun_with_lanes(site << 16, lanes);
}

// The shadow of a pointer is the distance of its object from the item, in bytes of 7 bits.
CLRUN_COLD void clrun_note_origin(Clrun c, __private uchar* bytes, ClrunOrigin o) {
  const ptrdiff_t distance = o ? (size_t)o - (size_t)c : 0;
  const bool is_near = distance > -0x8000000 && distance < 0x8000000;
  if (!is_near && o->space == clrun_private) o->bytes = 0;
  for (int i = 0; i < sizeof(size_t); ++i) bytes[i] = o == &c->unset ? 0x80 : i < 4 && is_near ? distance >> 7 * i & 0x7F : 0;
}

CLRUN_COLD ClrunOrigin clrun_origin_in(Clrun c, __private const uchar* bytes) {
  if (!bytes) return 0;
  const int distance = (bytes[0] | bytes[1] << 7 | bytes[2] << 14 | bytes[3] << 21) << 4 >> 4;
  return bytes[0] & 0x80 ? &c->unset : distance ? (ClrunOrigin)((size_t)c + distance) : 0;
}

// Its address goes where no shadow follows, so what is stored through that would not be seen.
CLRUN_TINY void clrun_lose(ClrunOrigin o) {
  if (o && o->id != clrun_no_object && o->space == clrun_private) o->bytes = 0;
}

// For async_work_group_copy, which is taken as the work of the group's first item. Returns how many elements to copy.
CLRUN_COLD size_t clrun_copy_side(Clrun c, uint site, ClrunOrigin o, size_t address, uint space, size_t count, size_t stride, uint size, bool writes) {
  if (!o) o = clrun_find(c, address, space);
  const ulong offset = o ? (ptrdiff_t)(address - o->base) : 0, span = count ? ((count - 1) * stride + 1) * size : 0;
  if (count && (!o || offset > o->size || count > o->size || span > o->size - offset)) {
    if (c->item == c->first_item) clrun_stray(c, site, o, o && offset < o->size ? address + span - size : address, space, writes, size, 0);
    return 0;
  }
  CLRUN_TRACED(clrun_trace_copy(c, site, o, offset, count, stride, size, writes));
  CLRUN_ROLLED for (size_t i = 0; i < count && c->item == c->first_item; ++i) {
    if (writes) clrun_set(c, o, space, offset + i * stride * size, size, false);
    if (writes) clrun_write(c, site, o, offset + i * stride * size, size, 0, 0, 0);
    else clrun_touch(c, site, o, offset + i * stride * size, size, clrun_reads, 0);
  }
  return count;
}
