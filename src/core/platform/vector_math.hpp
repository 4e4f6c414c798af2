#pragma once

#include <cmath>

namespace clrun {

/// Any thread may call it. glibc's lgamma() writes a variable of the whole process.
inline double log_gamma(double x) {
#ifdef __GLIBC__
  int sign = 0;
  return lgamma_r(x, &sign);
#else
  return std::lgamma(x);
#endif
}

}  // namespace clrun

// glibc's libmvec has vector forms of these, within 4 ulp of a double, but declares them only under -ffast-math, which
// would break NaN and infinity.
#if defined(__x86_64__) && !defined(__clang__) && defined(__GLIBC__) && __GLIBC__ * 100 + __GLIBC_MINOR__ >= 235
#define CLRUN_IN_LIBMVEC(name, ...) extern "C" double name(__VA_ARGS__) noexcept __attribute__((simd("notinbranch")));
CLRUN_IN_LIBMVEC(acos, double)
CLRUN_IN_LIBMVEC(asin, double)
CLRUN_IN_LIBMVEC(atan, double)
CLRUN_IN_LIBMVEC(atan2, double, double)
CLRUN_IN_LIBMVEC(cbrt, double)
CLRUN_IN_LIBMVEC(cos, double)
CLRUN_IN_LIBMVEC(cosh, double)
CLRUN_IN_LIBMVEC(erf, double)
CLRUN_IN_LIBMVEC(erfc, double)
CLRUN_IN_LIBMVEC(exp, double)
CLRUN_IN_LIBMVEC(expm1, double)
CLRUN_IN_LIBMVEC(hypot, double, double)
CLRUN_IN_LIBMVEC(log, double)
CLRUN_IN_LIBMVEC(log1p, double)
CLRUN_IN_LIBMVEC(sin, double)
CLRUN_IN_LIBMVEC(sinh, double)
CLRUN_IN_LIBMVEC(tan, double)
CLRUN_IN_LIBMVEC(tanh, double)
#undef CLRUN_IN_LIBMVEC
#endif
