#pragma once

#include <cstddef>

#include "core/data/scalar.hpp"

// Blocks of stored scalars to and from cells. Strides are in bytes.
namespace clrun {

void load_cells(Scalar scalar, const std::byte* from, ptrdiff_t stride, size_t count, Cell* to);
void gather_cells(Scalar scalar, const std::byte* from, ptrdiff_t stride, const Cell* indices, size_t count, Cell* to);
/// Floats are rounded and integers wrap.
void store_cells(Scalar scalar, const Cell* from, size_t count, std::byte* to, ptrdiff_t stride);

inline Cell load_cell(Scalar scalar, const std::byte* from) {
  Cell cell = 0;
  load_cells(scalar, from, 0, 1, &cell);
  return cell;
}

inline void store_cell(Scalar scalar, Cell cell, std::byte* to) { store_cells(scalar, &cell, 1, to, 0); }

}  // namespace clrun
