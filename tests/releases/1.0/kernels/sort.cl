// One pass of a bitonic sort, in place, with a work-item for each pair of keys.
// The first pass of each merge pairs a block's keys from the outside in, so every
// exchange moves the smaller key down. Keys past the end then act as infinities
// that never move, and n need not be a power of two.
__kernel void bitonic_pass(__global int* keys, uint n, uint block, uint stride) {
  const uint pair = get_global_id(0);
  const uint low = 2 * pair - (pair & (stride - 1));
  const uint high = 2 * stride == block ? low ^ (block - 1) : low + stride;
  if (high >= n) return;

  const int a = keys[low];
  const int b = keys[high];
  keys[low] = min(a, b);
  keys[high] = max(a, b);
}
