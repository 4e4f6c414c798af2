#pragma once

#include <utility>

#include "core/platform/compiler.hpp"
#include "expr/ir/builtins.hpp"

// Makes a Builtin, which runs over blocks in vector code, from a lambda over single values.
namespace clrun::rows {

template <class Value>
Value operand(const Cell* cells, size_t i, Scalar type) {
  if constexpr (std::is_same_v<Value, Scalar>) {
    return type;
  } else if constexpr (std::is_same_v<Value, double>) {
    return real_of(cells[i]);
  } else {
    return static_cast<Value>(cells[i]);
  }
}

template <class Function, class Result, class... Arguments, size_t... Index>
CLRUN_VECTORISED void run_block(const Operands& operands, std::index_sequence<Index...> /*arguments*/) {
  const std::array<const Cell*, 4> in{operands.in[0], operands.in[1], operands.in[2], nullptr};
  Cell* const out = operands.out;
  const size_t count = operands.count;
  const Scalar type = operands.type;
  // The output may be an input, but then lane for lane.
  CLRUN_INDEPENDENT_TURNS
  for (size_t i = 0; i < count; ++i) {
    const Result result = Function{}(operand<Arguments>(in[Index], i, type)...);
    if constexpr (std::is_same_v<Result, double>) {
      out[i] = cell_of(result);
    } else {
      out[i] = static_cast<Cell>(result);
    }
  }
}

template <class Function, class Result, class First, class... Rest>
Builtin describe(std::string_view name, Result (Function::* /*call*/)(First, Rest...) const) {
  const auto run = [](const Operands& operands) {
    run_block<Function, Result, First, Rest...>(operands, std::index_sequence_for<First, Rest...>{});
  };
  return {name, run, (1 + ... + (std::is_same_v<Rest, Scalar> ? 0 : 1)), std::is_same_v<First, double>,
          std::is_same_v<Result, double>};
}

/// A row made from a lambda over single values. A last parameter of type Scalar receives the declared type.
template <class Function>
Builtin row(std::string_view name, Function /*function*/, double ulp = 0, Role role = Role::other,
            const Traits& traits = {}) {
  Builtin builtin = describe(name, &Function::operator());
  builtin.ulp = ulp;
  builtin.role = role;
  builtin.traits = traits;
  return builtin;
}

template <class Function, size_t Shared>
CLRUN_VECTORISED void run_block_with_one(const Operands& operands) {
  const double one = real_of(*operands.in[Shared]);
  const Cell* const others = operands.in[1 - Shared];
  Cell* const out = operands.out;
  const size_t count = operands.count;
  for (size_t i = 0; i < count; ++i)
    out[i] = cell_of(Shared == 0 ? Function{}(one, real_of(others[i])) : Function{}(real_of(others[i]), one));
}

/// The row of an operator on reals, which need not spread an operand that all lanes share over a block first.
template <class Function>
Builtin arithmetic_row(std::string_view name, Function function, double ulp, Role role) {
  Builtin builtin = row(name, function, ulp, role);
  builtin.run_with_one = {[](const Operands& operands) { run_block_with_one<Function, 0>(operands); },
                          [](const Operands& operands) { run_block_with_one<Function, 1>(operands); }};
  return builtin;
}

}  // namespace clrun::rows
