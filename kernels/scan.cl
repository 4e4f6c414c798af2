// An inclusive prefix sum in three launches, because work-groups cannot wait
// for each other: scan each block, scan the blocks' totals, add those back.

// Returns the sum of `mine` over this work-item and all earlier ones in its group.
uint scan_group(uint mine, __local uint* scratch) {
  const uint me = get_local_id(0);
  for (uint reach = 1; reach < get_local_size(0); reach *= 2) {  // More would add 0, so clrun: no mutants
    scratch[me] = mine;
    barrier(CLK_LOCAL_MEM_FENCE);
    if (me >= reach) mine += scratch[me - reach];
    barrier(CLK_LOCAL_MEM_FENCE);  // Everyone has read before the next round writes.
  }
  return mine;
}

__kernel void scan_blocks(__global const uint* x, __global uint* y, __global uint* totals,
                          __local uint* scratch, uint n) {
  const uint i = get_global_id(0);
  // Items past the end cannot return early: the whole group must reach each barrier.
  const uint sum = scan_group(i < n ? x[i] : 0, scratch);
  if (i < n) y[i] = sum;
  if (get_local_id(0) == get_local_size(0) - 1) totals[get_group_id(0)] = sum;
}

// Runs as one group. Each item takes a run of totals, so any number of blocks will do.
__kernel void scan_totals(__global const uint* totals, __global uint* offsets,
                          __local uint* scratch, uint blocks) {
  const uint run = (blocks + get_local_size(0) - 1) / get_local_size(0);  // Or longer, so clrun: no mutants
  const uint first = get_local_id(0) * run;
  const uint last = min(first + run, blocks);

  uint mine = 0;
  for (uint b = first; b < last; ++b) mine += totals[b];
  uint earlier = scan_group(mine, scratch) - mine;
  for (uint b = first; b < last; ++b) {
    offsets[b] = earlier;
    earlier += totals[b];
  }
}

__kernel void add_offsets(__global uint* y, __global const uint* offsets, uint n) {
  const uint i = get_global_id(0);
  if (i < n) y[i] += offsets[get_group_id(0)];
}
