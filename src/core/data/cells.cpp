#include "core/data/cells.hpp"

#include <cstring>
#include <type_traits>

#include "core/platform/compiler.hpp"

namespace clrun {
namespace {

enum class Half : uint16_t {};
enum class Bfloat : uint16_t {};

template <class Stored>
Cell read(const std::byte* from) {
  Stored value{};
  std::memcpy(&value, from, sizeof value);
  if constexpr (std::is_same_v<Stored, Half>) {
    return cell_of(half_value(static_cast<uint16_t>(value)));
  } else if constexpr (std::is_same_v<Stored, Bfloat>) {
    return cell_of(bfloat_value(static_cast<uint16_t>(value)));
  } else if constexpr (std::is_floating_point_v<Stored>) {
    return cell_of(value);
  } else {
    return static_cast<Cell>(value);
  }
}

template <class Stored>
void write(Cell cell, std::byte* to) {
  Stored value{};
  if constexpr (std::is_same_v<Stored, Half>) {
    value = Half{half_bits(real_of(cell))};
  } else if constexpr (std::is_same_v<Stored, Bfloat>) {
    value = Bfloat{bfloat_bits(real_of(cell))};
  } else if constexpr (std::is_floating_point_v<Stored>) {
    value = static_cast<Stored>(real_of(cell));
  } else {
    value = static_cast<Stored>(cell);
  }
  std::memcpy(to, &value, sizeof value);
}

// The loops over packed values stand apart because only a constant stride vectorises.
template <class Stored>
CLRUN_VECTORISED void load(const std::byte* CLRUN_UNALIASED from, ptrdiff_t stride, size_t count,
                           Cell* CLRUN_UNALIASED to) {
  if (stride == sizeof(Stored)) {
    for (size_t i = 0; i < count; ++i) to[i] = read<Stored>(from + i * sizeof(Stored));
  } else {
    for (size_t i = 0; i < count; ++i) to[i] = read<Stored>(from + static_cast<ptrdiff_t>(i) * stride);
  }
}

template <class Stored>
CLRUN_VECTORISED void store(const Cell* CLRUN_UNALIASED from, size_t count, std::byte* CLRUN_UNALIASED to,
                            ptrdiff_t stride) {
  if (stride == sizeof(Stored)) {
    for (size_t i = 0; i < count; ++i) write<Stored>(from[i], to + i * sizeof(Stored));
  } else {
    for (size_t i = 0; i < count; ++i) write<Stored>(from[i], to + static_cast<ptrdiff_t>(i) * stride);
  }
}

/// Calls `action` with a value of the C++ type that stores `scalar`.
template <class Action>
void with_stored_type(Scalar scalar, const Action& action) {
  switch (scalar) {
    case Scalar::i8: return action(int8_t{});
    case Scalar::u8: return action(uint8_t{});
    case Scalar::i16: return action(int16_t{});
    case Scalar::u16: return action(uint16_t{});
    case Scalar::i32: return action(int32_t{});
    case Scalar::u32: return action(uint32_t{});
    case Scalar::i64:
    case Scalar::u64: return action(int64_t{});
    case Scalar::bf16: return action(Bfloat{});
    case Scalar::f16: return action(Half{});
    case Scalar::f32: return action(float{});
    case Scalar::f64: return action(double{});
  }
}

}  // namespace

void load_cells(Scalar scalar, const std::byte* from, ptrdiff_t stride, size_t count, Cell* to) {
  with_stored_type(scalar, [&](auto stored) { load<decltype(stored)>(from, stride, count, to); });
}

void gather_cells(Scalar scalar, const std::byte* from, ptrdiff_t stride, const Cell* indices, size_t count, Cell* to) {
  with_stored_type(scalar, [=](auto stored) {
    for (size_t i = 0; i < count; ++i) to[i] = read<decltype(stored)>(from + indices[i] * stride);
  });
}

void store_cells(Scalar scalar, const Cell* from, size_t count, std::byte* to, ptrdiff_t stride) {
  with_stored_type(scalar, [&](auto stored) { store<decltype(stored)>(from, count, to, stride); });
}

}  // namespace clrun
