// Adds up an array, one total for each work-group. Launched again as a single group over those totals, it gives the
// sum. Each item reads LOADS float4s, a group's width apart, so that many reads are under way at once and neighbouring
// items read neighbouring memory. GROUP is a power of two.
__kernel __attribute__((reqd_work_group_size(GROUP, 1, 1)))
void reduce(__global const float4* restrict x, __global float* restrict totals, uint n) {
  __local float scratch[GROUP];
  const uint me = get_local_id(0), vectors = n / 4;
  float4 lanes = 0.0f;
  for (uint start = get_group_id(0) * GROUP * LOADS; start < vectors; start += get_global_size(0) * LOADS) {
    #pragma unroll
    for (uint load = 0; load < LOADS; ++load) {
      const uint i = start + load * GROUP + me;
      lanes += i < vectors ? x[i] : (float4)(0.0f);
    }
  }
  float mine = (lanes.x + lanes.y) + (lanes.z + lanes.w);
  if (get_global_id(0) < n % 4) mine += ((__global const float*)x)[4 * vectors + me];

  scratch[me] = mine;
  for (uint active = GROUP / 2; active > 0; active /= 2) {
    barrier(CLK_LOCAL_MEM_FENCE);
    if (me < active) scratch[me] += scratch[me + active];
  }
  if (me == 0) totals[get_group_id(0)] = scratch[0];
}
