typedef struct {
  float3 position;
  float3 velocity;
  float mass;
} Body;

typedef struct {
  float dt;
  float softening;
} Settings;

// One step of gravity between all pairs, with G = 1. Softening keeps close encounters
// finite, and makes a body's pull on itself zero, so the loop needs no test for it.
__kernel void nbody(__global const Body* bodies, __global Body* moved, Settings settings, uint n) {
  const uint i = get_global_id(0);
  if (i >= n) return;

  Body me = bodies[i];
  float3 pull = 0.0f;
  for (uint k = 0; k < n; ++k) {
    const float3 d = bodies[k].position - me.position;
    const float inverse = rsqrt(dot(d, d) + settings.softening);
    pull += bodies[k].mass * inverse * inverse * inverse * d;
  }

  // Moving with the new velocity, not the old, keeps an orbit's energy from drifting.
  me.velocity += settings.dt * pull;
  me.position += settings.dt * me.velocity;
  moved[i] = me;
}
