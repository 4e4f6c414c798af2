// Softmax with one work-group for each row. The local size must be a power of two.

// Gives every work-item the largest, or else the sum, of the group's values.
float combine(float mine, bool largest, __local float* scratch) {
  const uint me = get_local_id(0);
  scratch[me] = mine;
  barrier(CLK_LOCAL_MEM_FENCE);
  for (uint active = get_local_size(0) / 2; active > 0; active /= 2) {
    if (me < active) {
      const float other = scratch[me + active];
      scratch[me] = largest ? fmax(scratch[me], other) : scratch[me] + other;
    }
    barrier(CLK_LOCAL_MEM_FENCE);
  }
  const float result = scratch[0];
  barrier(CLK_LOCAL_MEM_FENCE);  // Everyone has read before the next call writes.
  return result;
}

__kernel void softmax(__global const float* x, __global float* y, __local float* scratch, uint columns) {
  const uint me = get_local_id(0);
  const uint group = get_local_size(0);
  x += get_group_id(0) * columns;
  y += get_group_id(0) * columns;

  // Subtracting the row's peak leaves the result the same and keeps exp from overflowing.
  float peak = -INFINITY;
  for (uint c = me; c < columns; c += group) peak = fmax(peak, x[c]);
  peak = combine(peak, true, scratch);

  float total = 0.0f;
  for (uint c = me; c < columns; c += group) total += exp(x[c] - peak);
  const float scale = 1.0f / combine(total, false, scratch);

  for (uint c = me; c < columns; c += group) y[c] = exp(x[c] - peak) * scale;
}
