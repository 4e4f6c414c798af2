#pragma once

#include "core/data/scalar.hpp"
#include "source/tree/read_program.hpp"

// A kernel with double in place of float and half, its literals as they are written, and exact functions in place of
// the native_ ones.
namespace clrun::widened {

/// What the code of a kernel says about its arithmetic.
struct Survey {
  Scalar narrowest = Scalar::f64;  ///< That it rounds to.
  size_t long_constants = 0;
  bool calls_functions = false;   ///< Such as exp and sqrt.
  bool calls_rough_ones = false;  ///< Such as native_exp.
  bool has_jumps = false;         ///< It decides something on a real.
  bool compares_reals = false;
  bool has_fractions = false;  ///< Otherwise its floats may only stand in for integers.
  /// Why even its copy may be no more accurate than a float; empty if it is.
  std::string roughness;
};

Survey survey_of(const ReadProgram& program);

/// Whether a constant has so many digits that it probably stands for another number, as 0.70710678 does.
bool is_long(double constant, Scalar format = Scalar::f32);

/// If there can be none, an Error says why.
std::string plain_copy_of(const ReadProgram& program);

/// A copy whose arithmetic can be disturbed. Its kernel takes one more argument, an int4 of the knobs in knobs.hpp.
struct ProbingCopy {
  std::string text;
  std::vector<size_t> sites;  ///< The offset of each operation in the program's text. Operands come first.
};
ProbingCopy probing_copy_of(const ReadProgram& program);

}  // namespace clrun::widened
