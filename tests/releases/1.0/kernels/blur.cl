// A 5 x 5 Gaussian blur. The sampler decides what lies beyond the edge,
// so the loops need no bounds tests.

// Binomial weights: close to a Gaussian with sigma 1, and they add up to exactly 1.
__constant float weights[5] = {0.0625f, 0.25f, 0.375f, 0.25f, 0.0625f};

__kernel void blur(__read_only image2d_t photo, __write_only image2d_t blurred, sampler_t sampler,
                   int width, int height) {
  const int2 here = (int2)(get_global_id(0), get_global_id(1));
  if (here.x >= width || here.y >= height) return;

  float4 sum = 0.0f;
  for (int dy = -2; dy <= 2; ++dy) {
    for (int dx = -2; dx <= 2; ++dx) {
      sum += weights[dy + 2] * weights[dx + 2] * read_imagef(photo, sampler, here + (int2)(dx, dy));
    }
  }
  write_imagef(blurred, here, sum);
}
