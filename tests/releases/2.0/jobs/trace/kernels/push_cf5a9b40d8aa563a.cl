__kernel void push(__global float* place, __global const float* speed) {
  place[get_global_id(0)] += SCALE * speed[get_global_id(0)];
}
