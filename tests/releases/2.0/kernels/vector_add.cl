// One work-item for each element, so there is no count to test.
__kernel void vector_add(__global const int* a, __global const int* b, __global int* c) {
  const size_t i = get_global_id(0);
  c[i] = a[i] + b[i];
}
