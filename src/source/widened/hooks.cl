
// The hooks of a probing copy, for N lanes. `bits` is the precision that the kernel itself has at that place.

#define CLRUN_HOOKS(N)                                                                                       \
  double##N clrun_rounded##N(double##N x, int bits) {                                                        \
    if (bits == 53) return x;                                                                                \
    const int spare = 53 - bits;                                                                             \
    const ulong##N all = as_ulong##N(x);                                                                     \
    const double##N near =                                                                                   \
        as_double##N((all + ((1UL << (spare - 1)) - 1) + (all >> spare & 1UL)) >> spare << spare);           \
    const double most = bits == 11 ? 65504.0 : 0x1.fffffep127;                                               \
    const double least = bits == 11 ? 0x1p-25 : 0x1p-150;                                                    \
    return fabs(near) > most ? near * (double)INFINITY : fabs(near) < least ? near * 0.0 : near;             \
  }                                                                                                          \
                                                                                                             \
  /* Equal values move equally. An odd salt moves each the other way than the even one before it. */         \
  /* The step varies by up to `spread` of it, so that two operations in a row hardly ever cancel. */         \
  double##N clrun_nudged##N(double##N x, double by, double spread, uint salt) {                              \
    ulong##N hash = (as_ulong##N(fabs(x)) ^ (ulong)(salt / 2 + 1) * 0xD1B54A32D192ED03UL);                   \
    hash = (hash ^ hash >> 32) * 0x9E3779B97F4A7C15UL;                                                       \
    hash = (hash ^ hash >> 29) * 0xBF58476D1CE4E5B9UL;                                                       \
    const double##N from_1_to_2 = as_double##N(hash << 1 >> 12 | as_ulong(1.0));                             \
    const double##N step = by * (1 + spread * (2 * from_1_to_2 - 3));                                        \
    return (hash >> 63) == (ulong)(salt & 1) ? x * (1 + step) : x * (1 - step);                              \
  }                                                                                                          \
                                                                                                             \
  double##N clrun_disturbed##N(double##N x, int what, int bits, int4 knobs) {                                \
    const double unit = as_double((long)(1023 - bits) << 52);                                                \
    if (knobs.x == clrun_rounds_sites) return bits <= knobs.y ? clrun_rounded##N(x, bits) : x;               \
    if (knobs.x == clrun_rounds_constants) return clrun_rounded##N(x, min(bits, 24));                        \
    if (knobs.x == clrun_moves_constants)                                                                    \
      return what == clrun_long_constant ? clrun_nudged##N(x, 2 * fmax(unit, 0x1p-24), 0, knobs.y) : x;      \
    const double##N moved =                                                                                  \
        clrun_nudged##N(x, knobs.x == clrun_double_noise ? 0x1p-44 : knobs.z * unit, 0.5, knobs.y);          \
    if (what == clrun_approximation) return moved;                                                           \
    /* Whole numbers are exact in a reference, however large. */                                             \
    return x == clrun_rounded##N(x, min(bits, 24)) || x == floor(x) ? x : moved;                             \
  }                                                                                                          \
                                                                                                             \
  /* Most runs leave most values alone, and then pay for no call. */                                         \
  static inline __attribute__((always_inline)) double##N clrun_hook##N(double##N x, int what, int bits,      \
                                                                       int site, int4 knobs) {               \
    const bool is_spared = knobs.x == clrun_rounds_sites      ? site < knobs.z || site >= knobs.w            \
                           : knobs.x <= clrun_moves_constants ? what > clrun_long_constant                   \
                                                              : what == clrun_operand;                       \
    return is_spared ? x : clrun_disturbed##N(x, what, bits, knobs);                                         \
  }
