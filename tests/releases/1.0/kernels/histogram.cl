// Counts bytes into equal bins. Each group counts in local memory, where atomics
// are cheap, and touches each global counter just once. `counts` must start at zero.
__kernel void histogram(__global const uchar* x, __global uint* counts, __local uint* ours, uint n, uint bins) {
  const uint me = get_local_id(0);
  const uint group = get_local_size(0);

  for (uint b = me; b < bins; b += group) ours[b] = 0;
  barrier(CLK_LOCAL_MEM_FENCE);

  for (uint i = get_global_id(0); i < n; i += get_global_size(0)) atomic_inc(&ours[x[i] * bins / 256]);
  barrier(CLK_LOCAL_MEM_FENCE);

  for (uint b = me; b < bins; b += group) atomic_add(&counts[b], ours[b]);
}
