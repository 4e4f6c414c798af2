#include "capture/atomic_lists.hpp"

#include "support.hpp"

namespace clrun {

TEST_CASE("lists that atomics fill are told from other outputs") {
  const auto lists = [](const std::string& body) {
    KeptProgram program;
    program.sources = {
        {"void put(global int* far, global int* n) { far[atomic_inc(n)] = 1; }\n"
         "kernel void other(global int* y, global int* n) { y[atomic_inc(n)] = 1; }\n"
         "kernel void k(global int* x, global int* y, global int* n) { int i = get_global_id(0); " +
             body + " }",
         {},
         {},
         {},
         false}};
    return join(lists_filled_through_atomics(program, "k"));
  };
  CHECK(lists("if (x[i] > 0) y[atomic_inc(n)] = i;") == "y");
  CHECK(lists("int at = ATOMIC_ADD(n, 2), to = at + 1; y[to].low = i; x[i] = 0;") == "y");
  CHECK(lists("local int base; if (i == 0) base = atom_add(n, 8); vstore2(0, base + i, y);") == "y");
  CHECK(lists("put(y, n);") == "far");
  CHECK(lists("atomic_inc(&n[x[i]]); y[i] = x[i];").empty());
  CHECK(lists("int old = atomic_max(n, i); if (y[old] == 1) x[i] = 1;").empty());
}

}  // namespace clrun
