typedef struct { char tag; float2 speed; } Body;

kernel void push(global Body* bodies, Body change, local float* spare, global float* part) {
  int i = get_global_id(0);
  spare[get_local_id(0)] = SCALE * i;
  bodies[i].speed += change.speed * spare[get_local_id(0)];
  part[i] += change.tag;
}

kernel void shift(read_only image2d_t in, sampler_t sampler, write_only image2d_t out) {
  int2 at = (int2)(get_global_id(0), get_global_id(1));
  write_imagef(out, at, read_imagef(in, sampler, at + 1));
}
