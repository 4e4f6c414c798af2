#pragma once

// A function marked CLRUN_VECTORISED is compiled once for each vector width, and the loader picks the copy that suits
// the processor. Where the compiler cannot do that, or a sanitizer would only be slowed by it, there is one copy.
#if defined(__x86_64__) && !defined(__clang__) && !defined(__SANITIZE_ADDRESS__)
#define CLRUN_VECTORISED __attribute__((target_clones("default", "arch=x86-64-v3", "arch=x86-64-v4"), flatten))
#else
#define CLRUN_VECTORISED
#endif
