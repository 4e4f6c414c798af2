// Counts the steps of z = z * z + c until z escapes, for each c of a grid
// over -2 <= re < 0.5 and -1.25 <= im < 1.25.
__kernel void mandelbrot(__global int* steps, int width, int height, int limit) {
  const int x = get_global_id(0);
  const int y = get_global_id(1);
  if (x >= width || y >= height) return;

  const float2 c = (float2)(2.5f * x / width - 2.0f, 2.5f * y / height - 1.25f);
  float2 z = 0.0f;
  int n = 0;
  // Once |z| passes 2 it never comes back. Comparing squares saves the root.
  while (n < limit && z.x * z.x + z.y * z.y <= 4.0f) {
    z = (float2)(z.x * z.x - z.y * z.y, 2.0f * z.x * z.y) + c;
    ++n;
  }
  steps[y * width + x] = n;
}
