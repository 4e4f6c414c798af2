// One explicit time step of the heat equation, stable for rate <= 0.25. It writes
// to a second grid because the neighbours must still read this step's values.
__kernel void heat(__global const float* u, __global float* next, int width, int height, float rate) {
  const int x = get_global_id(0);
  const int y = get_global_id(1);
  if (x >= width || y >= height) return;

  // A cell on the edge is its own missing neighbour, so no heat leaves the plate.
  const float left = u[y * width + max(x - 1, 0)];
  const float right = u[y * width + min(x + 1, width - 1)];
  const float above = u[max(y - 1, 0) * width + x];
  const float below = u[min(y + 1, height - 1) * width + x];
  const float here = u[y * width + x];
  next[y * width + x] = here + rate * (left + right + above + below - 4.0f * here);
}
