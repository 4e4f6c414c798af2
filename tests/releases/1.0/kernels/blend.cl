// Mixes two images half and half. They are stored column by column, and the
// array type of the parameters lets the compiler do the indexing.
__kernel void blend(__global const float a[][144], __global const float b[][144], __global float mixed[][144]) {
  const size_t x = get_global_id(0);
  const size_t y = get_global_id(1);
  mixed[x][y] = 0.5f * a[x][y] + 0.5f * b[x][y];
}
