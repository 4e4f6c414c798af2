#pragma once

#include <cmath>
#include <optional>
#include <span>
#include <string_view>

#include "core/data/scalar.hpp"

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
  distance,     ///< Between two results.
  whole,        ///< Always gives a whole number.
  to_double,    ///< Changes no value, but says that the kernel goes on in double.
  approximate,  ///< Changes no value, but says that the kernel's is that of a native_ or half_ function.
};

/// How a function may err under relaxed math: its row of the specification's table.
enum class Relaxed : uint8_t { unchanged, rough, arc, sine, tangent, exponential, logarithm, from_exp_or_log };

/// What only a few operations have to say about themselves. No pass goes by an operation's name.
struct Traits {
  static constexpr double second_operand = 0;

  bool gives_truth = false;
  bool draws_at_random = false;
  bool errs_by_bits = false;  ///< It gives an error that is a hash of its operands.

  // For the types of integer functions.
  bool typed_by_first = false;  ///< The other operands do not widen it.
  bool gives_unsigned = false;
  bool reads_unsigned = false;
  bool shifts = false;

  // For tolerances.
  Relaxed relaxed = Relaxed::unchanged;
  bool is_algebraic = false;         ///< No library of functions is behind it, whose last bits a reference could share.
  bool can_round_correctly = false;  ///< It must in double, and may be asked to in float.
  bool only_scales = false;          ///< By a power of two.
  bool cancels_at_roots = false;     ///< So it has no relative accuracy there.
  std::optional<double> period = std::nullopt;       ///< How far it jumps where it wraps, or `second_operand`.
  std::optional<Scalar> converts_to = std::nullopt;  ///< The float type that it casts a real to.
  bool gives_declared_type = false;                  ///< Its real has the type that the node declares.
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
  Traits traits = {};
  /// The operation in OpenCL C over doubles and longs, with $0, $1 and $2 for its operands and $T for the declared
  /// type. If it is not given, it is the operator or the function of the same name. Empty if only the host has it.
  std::optional<std::string_view> opencl = std::nullopt;
  std::string_view opencl_definitions = {};  ///< What that needs besides the prelude in emit/kernel.cpp.
  /// For the commonest operations: like `run`, where the first or the second operand is one value for all lanes.
  std::array<void (*)(const Operands&), 2> run_with_one = {};

  [[nodiscard]] Builtin as(std::string_view text, std::string_view definitions = {}) const {
    Builtin copy = *this;
    copy.opencl = text;
    copy.opencl_definitions = definitions;
    return copy;
  }
  [[nodiscard]] Builtin on_host_only() const { return as(""); }
};

std::span<const Builtin> builtins();
const Builtin* find_builtin(std::string_view name, bool takes_real);

/// Runs an operation on single values.
Cell run_once(const Builtin& builtin, const std::array<Cell, 3>& in, Scalar type);

/// totals[i] = combiner(totals[i], terms[i])
inline void combine(const Builtin& combiner, Cell* totals, const Cell* terms, size_t count) {
  combiner.run({totals, {totals, terms}, count, Scalar::i64});
}

/// Combines at least one cell pairwise, overwriting them.
inline Cell combine_all(const Builtin& combiner, Cell* cells, size_t count) {
  for (; count > 1; count -= count / 2) combine(combiner, cells, cells + count - count / 2, count / 2);
  return cells[0];
}

/// What combining nothing gives, for +, *, min and max.
Cell identity_of(const Builtin& combiner);

/// An integer that sorts as the real in `cell` does. It is its own inverse.
constexpr Cell sort_key(Cell cell) { return cell < 0 ? cell ^ INT64_MAX : cell; }

}  // namespace clrun
