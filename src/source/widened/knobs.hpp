// What the host and the hooks of a probing copy share. This file is both C++ and OpenCL C.
// NOLINTBEGIN(performance-enum-size)
#ifdef __cplusplus
#pragma once
#endif

/// What a run does to the values that pass through the hooks. It is the first of the four knobs; the second is a salt.
/// The hooks rely on the order of this enum and the next.
enum {
  clrun_rounds_constants,  ///< To the format that they are written in.
  clrun_moves_constants,   ///< The long ones, up or down by an ulp of that format.
  clrun_double_noise,      ///< Each inexact result moves by some hundred ulp of a double.
  clrun_float_noise,       ///< By as many units of its own format as the third knob says.
  clrun_rounds_sites,      ///< From the third knob up to the fourth, as the kernel does, if to no more bits than the
                           ///< second.
};

/// What a hook is given.
enum {
  clrun_constant,
  clrun_long_constant,  ///< It has so many digits that it probably stands for another number.
  clrun_operand,        ///< Of an addition.
  clrun_result,         ///< Exact if it fits its format.
  clrun_approximation,  ///< Never known to be exact.
};
// NOLINTEND(performance-enum-size)
