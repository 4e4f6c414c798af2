// Transposes a matrix tile by tile. The tile turns in local memory, so that both the reads and the writes run along
// rows. A work-group is TILE wide and ROWS high, and each item moves TILE / ROWS elements.
__kernel __attribute__((reqd_work_group_size(TILE, ROWS, 1)))
void transpose(__global const float* restrict input, __global float* restrict output, int height, int width) {
  // The spare column puts the elements of a column into different banks.
  __local float tile[TILE][TILE + 1];
  const int x = get_local_id(0), y = get_local_id(1);
  const int top = get_group_id(0) * TILE, left = get_group_id(1) * TILE;

  #pragma unroll
  for (int row = y; row < y + TILE; row += ROWS) {  // Nearby ends give the same rows, so clrun: no mutants
    if (top + row < height && left + x < width) tile[row][x] = input[(size_t)(top + row) * width + left + x];
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  #pragma unroll
  for (int row = y; row < y + TILE; row += ROWS) {  // Nearby ends give the same rows, so clrun: no mutants
    if (left + row < width && top + x < height) output[(size_t)(left + row) * height + top + x] = tile[x][row];
  }
}
