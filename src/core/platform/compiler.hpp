#pragma once

// What GCC and Clang offer beyond the standard.

// A function marked CLRUN_VECTORISED is compiled once for each vector width, and the loader picks the copy that suits
// the processor. Where the compiler cannot do that, or a sanitizer would only be slowed by it, there is one copy.
#if defined(__x86_64__) && defined(__linux__) && !defined(__clang__) && !defined(__SANITIZE_ADDRESS__)
#define CLRUN_VECTORISED __attribute__((target_clones("default", "arch=x86-64-v3", "arch=x86-64-v4"), flatten))
#else
#define CLRUN_VECTORISED
#endif

/// On a pointer: nothing else reaches the same memory.
#define CLRUN_UNALIASED __restrict

/// Before a loop: no turn reads what another writes.
#ifdef __clang__
#define CLRUN_INDEPENDENT_TURNS
#else
#define CLRUN_INDEPENDENT_TURNS _Pragma("GCC ivdep")
#endif

namespace clrun {

__extension__ using Int128 = __int128;
__extension__ using Uint128 = unsigned __int128;

/// False if a * b + c does not fit.
inline bool multiply_add(Int128 a, Int128 b, Int128 c, Int128& result) {
  return !__builtin_mul_overflow(a, b, &result) && !__builtin_add_overflow(result, c, &result);
}

}  // namespace clrun
