// Adds up magnitudes, one total for each work-group. Launched again as a single
// group over those totals, it gives the L1 norm. The local size must be a power of two.
__kernel void sum_magnitudes(__global const float* x, __global float* totals, __local float* scratch, uint n) {
  const size_t me = get_local_id(0);
  float mine = 0.0f;
  for (size_t i = get_global_id(0); i < n; i += get_global_size(0)) mine += fabs(x[i]);

  scratch[me] = mine;
  for (size_t active = get_local_size(0) / 2; active > 0; active /= 2) {
    barrier(CLK_LOCAL_MEM_FENCE);
    if (me < active) scratch[me] += scratch[me + active];
  }
  if (me == 0) totals[get_group_id(0)] = scratch[0];
}
