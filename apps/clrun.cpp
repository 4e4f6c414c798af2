#include "cli/python/calls.hpp"
#include "cli/run_command.hpp"
#include "command_line.hpp"
#include "core/protocol/host_link.hpp"
#include "core/protocol/worker_link.hpp"
#include "engine/workers/local_executor.hpp"
#include "engine/workers/relay.hpp"
#include "worker/remote/remote_worker.hpp"
#include "worker/worker.hpp"

int main(int argc, char** argv) {
  using namespace clrun;
  if (argc == 2 && argv[1] == worker_argument) serve(*local_parent());
  if (argc == 2 && argv[1] == far_worker_argument) serve(*far_parent());
  if (argc == 3 && argv[1] == deputy_argument) {
    serve_as_deputy(*local_parent(), argv[2]);
    return 0;
  }
  if (argc == 2 && argv[1] == relay_argument) {
    relay();
    return 0;
  }
  if (argc == 2 && argv[1] == calls_argument) {
    serve_calls(command_of);
    return 0;
  }
  const std::variant<Command, int> parsed = parse_command_line(argc, argv);
  const Command* options = std::get_if<Command>(&parsed);
  if (options == nullptr) return *std::get_if<int>(&parsed);
  LocalExecutor executor(workers_wanted(*options), options->hosts);
  return run_command(*options, executor);
}
