#pragma once

#include <string>

// What OpenCL's built-in functions on reals do to their results.
namespace clrun::widened {

enum class Rounding {
  none,           ///< It moves or chooses values.
  arithmetic,     ///< It adds and multiplies.
  approximation,  ///< As exp does.
  rough,          ///< As native_exp does.
};

Rounding rounding_of(const std::string& function);

/// "exp" for "native_exp".
std::string without_roughness(const std::string& function);

}  // namespace clrun::widened
