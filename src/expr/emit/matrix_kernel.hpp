#pragma once

#include <cstddef>
#include <string_view>

namespace clrun {

/// A work-group of `matrix_group` work-items computes a square of `matrix_tile` rows and columns.
constexpr size_t matrix_group = 256;
constexpr size_t matrix_tile = 64;
static_assert(matrix_group == 256 && matrix_tile == 64, "the kernel is written for these sizes");

/// A MatrixProduct, to follow a program's preamble. There is one work-group for each tile of each batch.
constexpr std::string_view matrix_kernel = R"(
kernel __attribute__((reqd_work_group_size(256, 1, 1)))
void multiply(global double* out, global const double* left, global const double* right, long rows, long columns, long depth) {
  local double a[16][65], b[16][64];
  const long across = (columns + 63) / 64, down = (rows + 63) / 64, group = get_group_id(0);
  const long batch = group / (across * down), first_row = group / across % down * 64, first_column = group % across * 64;
  const int me = get_local_id(0), x = me % 16, y = me / 16;
  left += batch * rows * depth, right += batch * depth * columns, out += batch * rows * columns;
  double totals[4][4] = {{0}};
  for (long first = 0; first < depth; first += 16) {
    for (int i = 0; i < 4; ++i) {
      const long row = first_row + y + 16 * i, k = first + me / 64 + 4 * i, column = first_column + me % 64;
      a[x][y + 16 * i] = row < rows && first + x < depth ? left[row * depth + first + x] : 0;
      b[me / 64 + 4 * i][me % 64] = k < depth && column < columns ? right[k * columns + column] : 0;
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int k = 0; k < 16; ++k)
      for (int i = 0; i < 4; ++i)
        for (int j = 0; j < 4; ++j) totals[i][j] = fma(a[k][y + 16 * i], b[k][x + 16 * j], totals[i][j]);
    barrier(CLK_LOCAL_MEM_FENCE);
  }
  for (int i = 0; i < 4; ++i)
    for (int j = 0; j < 4; ++j) {
      const long row = first_row + y + 16 * i, column = first_column + x + 16 * j;
      if (row < rows && column < columns) out[row * columns + column] = totals[i][j];
    }
}
)";

}  // namespace clrun
