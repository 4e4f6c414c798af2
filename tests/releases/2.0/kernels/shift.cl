__kernel void shift(__global const int* in, __global int* out) { out[get_global_id(0)] = in[get_global_id(0)] << 2; }
