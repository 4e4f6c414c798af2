// One level of a breadth-first search. Vertex v can be reached from the `degree`
// vertices in its row of `from`, and a depth of -1 means not reached yet.
// Each vertex looks for a reached neighbour and writes only its own depth, to a
// second buffer, so the one thing that work-items share is the counter.
__kernel void bfs_level(__global const uint* from, __global const int* depth, __global int* next,
                        __global uint* found, uint n, uint degree) {
  const uint v = get_global_id(0);
  if (v >= n) return;

  int mine = depth[v];
  for (uint e = 0; e < degree && mine < 0; ++e) {
    const int theirs = depth[from[v * degree + e]];
    if (theirs >= 0) {
      mine = theirs + 1;
      atomic_inc(found);
    }
  }
  next[v] = mine;
}
