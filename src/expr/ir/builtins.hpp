#pragma once

#include <cmath>
#include <span>
#include <string_view>

#include "data/scalar.hpp"

namespace clrun {

/// What the passes know about an operation beyond how to run it.
enum class Role : uint8_t {
  other,
  add,
  subtract,
  multiply,
  divide,
  remainder,
  negate,
  abs,
  min,
  max,
  less,
  less_equal,
  equal,
  not_equal,
  bit_and,
  bit_or,
  shift_right,
  wrap,
  to_real,
  select,
  whole,        ///< Always gives a whole number.
  to_double,    ///< Changes no value, but says that the kernel goes on in double.
  approximate,  ///< Changes no value, but says that the kernel's is that of a native_ or half_ function.
};

/// One operation over a block. `out` may be one of the inputs.
struct Operands {
  Cell* out;
  std::array<const Cell*, 3> in;
  size_t count;
  Scalar type;  ///< The declared type, for operations that depend on its width.
};

/// A row of the table of operations: the operators, OpenCL's functions, and some that only the passes use.
struct Builtin {
  std::string_view name;  ///< Starts with '$' if a job cannot call it.
  void (*run)(const Operands&);
  size_t arity;
  bool takes_real;
  bool gives_real;
  double ulp = 0;  ///< The error that OpenCL allows a device.
  Role role = Role::other;
};

std::span<const Builtin> builtins();
const Builtin* find_builtin(std::string_view name, bool takes_real);

/// Runs an operation on single values.
Cell run_once(const Builtin& builtin, const std::array<Cell, 3>& in, Scalar type);

/// What combining nothing gives, for +, *, min and max.
Cell identity_of(const Builtin& combiner);

/// An integer that sorts as the real in `cell` does. It is its own inverse.
constexpr Cell sort_key(Cell cell) { return cell < 0 ? cell ^ INT64_MAX : cell; }

}  // namespace clrun
