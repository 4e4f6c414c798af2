// The global size is rounded up to whole work-groups, so the last items have nothing to do.
__kernel void vector_mul(__global const int* a, __global const int* b, __global int* c, uint n) {
  const size_t i = get_global_id(0);
  if (i < n) c[i] = a[i] * b[i];
}
