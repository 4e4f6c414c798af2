#include <cstdio>

#include "cli/run_command.hpp"
#include "command_line.hpp"
#include "engine/mpi/mpi_executor.hpp"

int main(int argc, char** argv) {
  using namespace clrun;
  const World world;
  if (world.rank != 0) {
    serve_coordinator(world);
    return 0;
  }
  const std::variant<Command, int> parsed = parse_command_line(argc, argv);
  const Command* options = std::get_if<Command>(&parsed);
  // The other ranks wait to be told to end, also after a bad command line.
  MpiExecutor executor(world, options != nullptr ? options->run.device : "");
  if (options != nullptr && !options->hosts.empty()) {
    (void)std::fputs("clrun: mpirun chooses the machines of clrun-mpi, so it has no use for --host\n", stderr);
    return exit_code_of(Status::invalid);
  }
  return options != nullptr ? run_command(*options, executor) : *std::get_if<int>(&parsed);
}
