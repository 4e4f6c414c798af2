// y = W x for 4-bit weights, written as language model runtimes do it: tensors are
// untyped pointers with byte offsets, and the host gives the size of a work-group
// as the macro GROUP, a power of two. One work-group adds up one row.
#include "matvec_q4.h"

__kernel __attribute__((reqd_work_group_size(GROUP, 1, 1)))
void matvec_q4(__global const void* w, ulong w_offset, __global const char* x, ulong x_offset,
               __global char* y, ulong y_offset, int columns) {
  const int blocks = columns / QK4, row = get_group_id(0), own = get_local_id(0);
  __global const block_q4* weights = (__global const block_q4*)((__global const char*)w + w_offset);
  __global const float* vector = (__global const float*)(x + x_offset);

  float sum = 0.0f;
  for (int b = own; b < blocks; b += GROUP) {
    __global const block_q4* block = weights + row * blocks + b;
    float in_block = 0.0f;
    for (int j = 0; j < QK4 / 2; ++j) {
      in_block += ((block->nibbles[j] & 15) - 8) * vector[b * QK4 + j];
      in_block += ((block->nibbles[j] >> 4) - 8) * vector[b * QK4 + j + QK4 / 2];
    }
    sum += vload_half(0, &block->scale) * in_block;
  }

  __local float sums[GROUP];
  sums[own] = sum;
  for (int reach = GROUP / 2; reach > 0; reach /= 2) {
    barrier(CLK_LOCAL_MEM_FENCE);
    if (own < reach) sums[own] += sums[own + reach];
  }
  if (own == 0) ((__global float*)(y + y_offset))[row] = sums[0];
}
