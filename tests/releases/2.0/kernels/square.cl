// Squares each element. The count lets the global size be rounded up past the end of the data.
__kernel void square(__global const float* input, __global float* output, uint count) {
  const size_t i = get_global_id(0);
  if (i < count) output[i] = input[i] * input[i];
}
