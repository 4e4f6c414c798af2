// y = A x, for A in compressed sparse rows: row r owns the entries from start[r]
// up to start[r + 1]. One work-item for each row suits rows that are short.
__kernel void spmv(__global const uint* start, __global const uint* column, __global const float* value,
                   __global const float* x, __global float* y, uint rows) {
  const uint r = get_global_id(0);
  if (r >= rows) return;

  float sum = 0.0f;
  for (uint k = start[r]; k < start[r + 1]; ++k) sum += value[k] * x[column[k]];
  y[r] = sum;
}
