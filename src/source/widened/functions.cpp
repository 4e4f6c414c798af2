#include "source/widened/functions.hpp"

#include <algorithm>

#include "core/base/text.hpp"

namespace clrun::widened {

Rounding rounding_of(const std::string& function) {
  static const Strings approximations = words_of(
      "acos acosh acospi asin asinh asinpi atan atan2 atan2pi atanh atanpi cbrt cos cosh cospi degrees distance erf "
      "erfc exp exp10 exp2 expm1 hypot length lgamma lgamma_r log log10 log1p log2 normalize pow pown powr radians "
      "rootn rsqrt sin sincos sinh sinpi smoothstep sqrt tan tanh tanpi tgamma");
  if (without_roughness(function) != function) return Rounding::rough;
  if (contains(approximations, function)) return Rounding::approximation;
  const bool computes = contains({"cross", "dot", "fdim", "fma", "mad", "mix"}, function) ||
                        function.starts_with("convert_") || function.ends_with("_add");
  return computes ? Rounding::arithmetic : Rounding::none;
}

std::string without_roughness(const std::string& function) {
  for (const std::string_view prefix : {"native_", "half_", "fast_"}) {
    if (function.starts_with(prefix)) return function.substr(prefix.size());
  }
  return function;
}

}  // namespace clrun::widened
