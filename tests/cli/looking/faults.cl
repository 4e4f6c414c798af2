kernel void smooth(global const float* x, global float* y, int n) {
  const int i = get_global_id(0);
  if (i >= n - 1) return;
  y[i] = x[max(i - 1, 0)] + x[min(i + 2, n - 1)];
}

kernel void product(global const float* a, global const float* b, global float* c, int n) {
  local float rows[8][8], columns[8][8];
  const int x = get_local_id(0), y = get_local_id(1), column = get_global_id(0), row = get_global_id(1);
  float sum = 0;
  for (int t = 0; t < n; t += 8) {
    rows[y][x] = a[row * n + t + x];
    columns[y][x] = b[(t + y) * n + column];
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int k = t == 8; k < 8; ++k)
      sum += rows[y][k] * columns[k][x];
    barrier(CLK_LOCAL_MEM_FENCE);
  }
  c[row * n + column] = sum;
}

kernel void add_groups(global const int* x, global int* parts) {
  local int sums[8];
  const int me = get_local_id(0);
  sums[me] = x[get_global_id(0)];
  for (int gap = 4; gap > 0; gap /= 2) {
    barrier(CLK_LOCAL_MEM_FENCE);
    if (me < gap) sums[me] += sums[me + gap];
  }
  if (me == 0) parts[get_group_id(0)] = sums[0];
}

kernel void add_parts(global const int* parts, global int* y, int n) {
  int total = 0;
  for (int i = 0; i < n / 8; ++i) total += parts[i];
  y[0] = total;
}

int twice(int value) { return 2 * value; }

kernel void strides(global const int* x, global int* y, int n, int skipped) {
  for (int i = get_global_id(0); i < n; i += get_global_size(0)) {
    if (i == skipped) continue;
    y[i] = twice(x[i]);
  }
}

kernel void crowd(global const int* x, global int* y, int n, int skipped) {
  const int i = get_global_id(0);
  if (i < 3) y[0] = x[i + 1];
  atomic_add(y + 1, i);
  if (i == 2) y[2] = x[n];
}
