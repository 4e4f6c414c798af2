// The worker that clrun starts for --view. It is a program of its own so that no other run loads OpenGL.
#include <cstdio>

#include "core/protocol/worker_link.hpp"
#include "worker/window/window.hpp"
#include "worker/worker.hpp"

int main(int argc, char** argv) {
  if (argc == 2 && argv[1] == clrun::worker_argument) clrun::serve(*clrun::local_parent(), clrun::make_window);
  (void)std::fputs("clrun starts this program itself; run: clrun JOB --view BUFFER\n", stderr);
  return 2;
}
