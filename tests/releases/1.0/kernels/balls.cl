// Balls of one size and mass in a box.
typedef struct {
  float2 position;
  float2 velocity;
} Ball;

// One step of time. It reads `balls` and writes `next`, so that every ball sees the others as they were.
__kernel void move(__global const Ball* balls, __global Ball* next, int count, float radius, float2 box, float dt) {
  const Ball me = balls[get_global_id(0)];
  float2 velocity = me.velocity;
  for (int other = 0; other < count; ++other) {
    const float2 apart = me.position - balls[other].position;
    const float closing = dot(me.velocity - balls[other].velocity, apart);
    // Equal masses exchange their speeds along the line between them. Balls that are already parting are left to it.
    if (dot(apart, apart) < 4 * radius * radius && closing < 0) velocity -= apart * (closing / dot(apart, apart));
  }
  const int2 hits_wall = (me.position <= radius && velocity < 0) || (me.position >= box - radius && velocity > 0);
  velocity = select(velocity, -velocity, hits_wall);
  next[get_global_id(0)] = (Ball){clamp(me.position + dt * velocity, (float2)(radius), box - radius), velocity};
}

// One item for each pixel. Where balls overlap, the last is on top.
__kernel void draw(__global const Ball* balls, __global const uchar4* colours, __global uchar4* frame, int count,
                   float radius) {
  const int x = get_global_id(0), y = get_global_id(1);
  int top = -1;
  for (int i = 0; i < count; ++i) {
    const float dx = x - balls[i].position.x, dy = y - balls[i].position.y;
    if (dx * dx + dy * dy < radius * radius) top = i;
  }
  frame[y * get_global_size(0) + x] = top < 0 ? (uchar4)(255) : colours[top];
}
