// C = A B for row-major matrices of any size: A is M x K and B is K x N.
//
// A work-group computes a BM x BN tile of C, and each of its items TM x TN elements of that, in registers. A and B pass
// through local memory in slices of depth BK. While one slice is multiplied the next is already being fetched, so one
// barrier a slice is enough. TM, TN and BK are multiples of 4.
#define ITEMS_X (BN / TN)
#define ITEMS_Y (BM / TM)
#define ITEMS (ITEMS_X * ITEMS_Y)
#define A_LOADS ((BM * BK / 4 + ITEMS - 1) / ITEMS)
#define B_LOADS ((BK * BN / 4 + ITEMS - 1) / ITEMS)

// Four neighbours in a row, with zeros outside the matrix.
static inline float4 load4(__global const float* matrix, int rows, int columns, int row, int column) {
  __global const float* at = matrix + (size_t)row * columns + column;
  if (row >= rows || column >= columns) return 0.0f;
  if (columns % 4 == 0) return *(__global const float4*)at;  // Only quicker, so clrun: no mutants
  const int left = columns - column;
  return (float4)(at[0], left > 1 ? at[1] : 0.0f, left > 2 ? at[2] : 0.0f, left > 3 ? at[3] : 0.0f);
}

static inline void store4(float4 values, __global float* matrix, int rows, int columns, int row, int column) {
  __global float* at = matrix + (size_t)row * columns + column;
  if (row >= rows || column >= columns) return;
  if (columns % 4 == 0) {  // Only quicker, so clrun: no mutants
    *(__global float4*)at = values;
    return;
  }
  at[0] = values.x;
  if (column + 1 < columns) at[1] = values.y;
  if (column + 2 < columns) at[2] = values.z;
  if (column + 3 < columns) at[3] = values.w;
}

// An item's share of a tile that is `width` float4s wide.
static inline void fetch(float4* share, int loads, int height, int width, uint me,
                         __global const float* matrix, int rows, int columns, int top, int left) {
  // Most tiles lie inside their matrix, and one test then serves for all loads.
  if (columns % 4 == 0 && top + height <= rows && left + 4 * width <= columns) {  // Only quicker, so clrun: no mutants
    #pragma unroll
    for (int i = 0; i < loads; ++i) {
      const uint at = (me + i * ITEMS) % (height * width);
      share[i] = *(__global const float4*)(matrix + (size_t)(top + at / width) * columns + left + at % width * 4);
    }
    return;
  }
  #pragma unroll
  for (int i = 0; i < loads; ++i) {
    const uint at = me + i * ITEMS;
    share[i] = load4(matrix, rows, columns, top + at / width, left + at % width * 4);
  }
}

// A is kept transposed, so that an item reads four rows at once. The spare column spreads its stores over the banks.
typedef struct {
  float4 a[BK][BM / 4 + 1];
  float4 b[BK][BN / 4];
} Slice;

static inline void put(__local Slice* slice, const float4* next_a, const float4* next_b, uint me) {
  #pragma unroll
  for (int i = 0; i < A_LOADS; ++i) {
    const uint at = me + i * ITEMS, m = at / (BK / 4), k = at % (BK / 4) * 4;
    if (m >= BM) continue;
    ((__local float*)slice->a[k + 0])[m] = next_a[i].x;
    ((__local float*)slice->a[k + 1])[m] = next_a[i].y;
    ((__local float*)slice->a[k + 2])[m] = next_a[i].z;
    ((__local float*)slice->a[k + 3])[m] = next_a[i].w;
  }
  #pragma unroll
  for (int i = 0; i < B_LOADS; ++i) {
    const uint at = me + i * ITEMS;
    if (at < BK * BN / 4) slice->b[at / (BN / 4)][at % (BN / 4)] = next_b[i];
  }
}

__kernel __attribute__((reqd_work_group_size(ITEMS_X, ITEMS_Y, 1)))
void gemm(__global const float* restrict a, __global const float* restrict b, __global float* restrict c,
          int M, int N, int K) {
  __local Slice slices[2];
  const int x = get_local_id(0), y = get_local_id(1);
  const uint me = y * ITEMS_X + x;
  const int top = get_group_id(1) * BM, left = get_group_id(0) * BN;

  float4 total[TM][TN / 4];
  #pragma unroll
  for (int m = 0; m < TM; ++m)
    #pragma unroll
    for (int n = 0; n < TN / 4; ++n) total[m][n] = 0.0f;

  float4 next_a[A_LOADS], next_b[B_LOADS];
  fetch(next_a, A_LOADS, BM, BK / 4, me, a, M, K, top, 0);
  fetch(next_b, B_LOADS, BK, BN / 4, me, b, K, N, 0, left);
  put(&slices[0], next_a, next_b, me);
  barrier(CLK_LOCAL_MEM_FENCE);

  const int count = (K + BK - 1) / BK;  // More would add zeros, so clrun: no mutants
  for (int s = 0; s < count; ++s) {
    fetch(next_a, A_LOADS, BM, BK / 4, me, a, M, K, top, (s + 1) * BK);
    fetch(next_b, B_LOADS, BK, BN / 4, me, b, K, N, (s + 1) * BK, left);
    #pragma unroll
    for (int k = 0; k < BK; ++k) {
      #pragma unroll
      for (int m = 0; m < TM / 4; ++m) {
        const float4 column = slices[s % 2].a[k][y + m * ITEMS_Y];
        #pragma unroll
        for (int n = 0; n < TN / 4; ++n) {
          const float4 row = slices[s % 2].b[k][x + n * ITEMS_X];
          total[4 * m + 0][n] += column.x * row;
          total[4 * m + 1][n] += column.y * row;
          total[4 * m + 2][n] += column.z * row;
          total[4 * m + 3][n] += column.w * row;
        }
      }
    }
    put(&slices[1 - s % 2], next_a, next_b, me);
    barrier(CLK_LOCAL_MEM_FENCE);
  }

  #pragma unroll
  for (int m = 0; m < TM; ++m)
    #pragma unroll
    for (int n = 0; n < TN / 4; ++n)
      store4(total[m][n], c, M, N, top + (y + m / 4 * ITEMS_Y) * 4 + m % 4, left + (x + n * ITEMS_X) * 4);
}
