// The hooks of a checked copy, part 3: unset values and arithmetic.
//
// Beside each number goes its shadow: a bit for each lane that is unset, and in the upper half the site that it came from.
// With no site, only some of its bytes are unset. Whatever can drop bytes then drops the shadow.

CLRUN_TINY uint clrun_if_whole(uint shadow) { return shadow >> 16 ? shadow : 0; }
CLRUN_TINY uint clrun_either(uint a, uint b) { return ((a | b) & 0xFFFF) | ((a > b ? a : b) & 0xFFFF0000); }
CLRUN_TINY uint clrun_with_lanes(uint shadow, uint lanes) { return shadow && lanes ? (shadow & 0xFFFF0000) | lanes : 0; }

CLRUN_TINY uint clrun_spread(uint shadow, uint lanes) { return shadow ? (shadow & 0xFFFF0000) | lanes : 0; }
CLRUN_TINY uint clrun_only(uint shadow, uint lanes) { return clrun_with_lanes(shadow, shadow & lanes & 0xFFFF); }
// For a value whose lanes are made from others in a way that is not followed.
CLRUN_TINY uint clrun_if_all(uint shadow, uint all, uint lanes) { return (shadow & all) == all ? clrun_spread(shadow, lanes) : 0; }
CLRUN_TINY uint clrun_shifted(uint shadow, uint by) { return (shadow & 0xFFFF0000) | (shadow & 0xFFFF) << by; }

// `which` has four bits for each of `count` lanes.
CLRUN_TINY uint clrun_pick(uint shadow, ulong which, int count) {
  uint lanes = 0;
  for (int i = 0; i < count; ++i) lanes |= (shadow >> (which >> 4 * i & 15) & 1) << i;
  return clrun_with_lanes(shadow, lanes);
}

CLRUN_TINY uint clrun_put(uint whole, uint shadow, ulong which, int count) {
  uint lanes = whole & 0xFFFF;
  for (int i = 0; i < count; ++i) {
    const uint lane = which >> 4 * i & 15;
    lanes = (lanes & ~(1u << lane)) | (shadow >> i & 1) << lane;
  }
  return clrun_with_lanes(shadow ? shadow : whole, lanes);
}

CLRUN_COLD void clrun_report_unset(Clrun c, uint site, uint shadow, uint use, uint object, ulong offset) {
  const uint origin = shadow && !(shadow >> 16) ? c->unset_site : shadow >> 16 & 0x7FFF;
  const uint source = origin && origin == c->unset_site ? c->unset_object : clrun_no_object;
  clrun_report(c, clrun_unset, site, origin, object, 0, offset, use | source << 16, c->unset_offset);
}

CLRUN_TINY void clrun_use(Clrun c, uint site, uint shadow, uint use) {
  if (shadow) clrun_report_unset(c, site, shadow, use, clrun_no_object, 0);
}

CLRUN_COLD void clrun_report_number(Clrun c, uint kind, uint site, long a, long b, uint sign) {
  clrun_report(c, kind, site, 0, clrun_no_object, 0, a, b, sign);
}

// These wrap, and say nothing of operands that are unset.
#define CLRUN_SIGNED(T, U, LEAST) \
  CLRUN_TINY T clrun_add_##T(Clrun c, uint site, uint unset, T a, T b) { \
    const T sum = (T)((U)a + (U)b); \
    if (((a ^ sum) & (b ^ sum)) < 0 && !unset) clrun_report_number(c, clrun_overflow, site, a, b, '+'); \
    return sum; \
  } \
  CLRUN_TINY T clrun_subtract_##T(Clrun c, uint site, uint unset, T a, T b) { \
    const T difference = (T)((U)a - (U)b); \
    if (((a ^ b) & (a ^ difference)) < 0 && !unset) clrun_report_number(c, clrun_overflow, site, a, b, '-'); \
    return difference; \
  } \
  CLRUN_TINY T clrun_multiply_##T(Clrun c, uint site, uint unset, T a, T b) { \
    const T product = (T)((U)a * (U)b); \
    if ((sizeof(T) == 4 ? (long)a * b != product : mul_hi(a, b) != product >> (8 * sizeof(T) - 1)) && !unset) \
      clrun_report_number(c, clrun_overflow, site, a, b, '*'); \
    return product; \
  } \
  CLRUN_TINY T clrun_divide_##T(Clrun c, uint site, uint unset, T a, T b) { \
    if (a != LEAST || b != -1) return b ? a / b : 0; \
    if (!unset) clrun_report_number(c, clrun_overflow, site, a, b, '/'); \
    return a; \
  }
CLRUN_SIGNED(int, uint, INT_MIN)
CLRUN_SIGNED(long, ulong, LONG_MIN)

// A lane of the variable `v`.
#define CLRUN_LANE(T, v) ((__private T*)&v)[clrun_i]
#define CLRUN_EACH_LANE(count) for (int clrun_i = 0; clrun_i < count; ++clrun_i)

// A value is outside an integer's range if it is at most `low` - 1 or at least `end`. The first may round to `low`.
#define clrun_check_range(c, site, unset, value, low, end) \
  if (((value) >= (end) || ((value) < (low) && (value) <= (low) - 1)) && !(unset)) \
  clrun_report_number(c, clrun_conversion, site, as_uint((float)(value)), 0, 0)

CLRUN_COLD bool clrun_has_pixel(Clrun c, uint site, int4 at, int4 extents, bool writes) {
  if ((uint)at.x < extents.x && (uint)at.y < extents.y && (uint)at.z < extents.z) return true;
  clrun_report(c, clrun_bad_pixel, site, 0, clrun_no_object, 0, (uint)at.x | (ulong)at.y << 32, at.z, writes);
  return false;
}

CLRUN_TINY void clrun_check_24(Clrun c, uint site, uint unset, long value, bool is_signed) {
  if (!unset && (is_signed ? value < -0x800000 || value > 0x7FFFFF : value > 0xFFFFFF)) clrun_report_number(c, clrun_mul24, site, value, 0, 0);
}

CLRUN_TINY void clrun_check_sampler(Clrun c, uint site, uint bits, bool has_integers) {
  const bool wraps = (bits & clrun_mirrors) || (bits & clrun_repeats) == clrun_repeats;
  if (bits && (has_integers ? wraps || (bits & (clrun_normalised | clrun_linear)) : wraps && !(bits & clrun_normalised)))
    clrun_report_number(c, clrun_sampler, site, bits, has_integers, 0);
}
