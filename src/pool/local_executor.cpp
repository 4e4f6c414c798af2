#include "pool/local_executor.hpp"

#include <poll.h>

#include <cmath>
#include <filesystem>

#include "base/files.hpp"

namespace clrun {
namespace {

std::string own_path() { return std::filesystem::read_symlink("/proc/self/exe"); }

WorkerCommand command_for(const Request& request) {
  // Only the program that opens windows links OpenGL, and only clrun-mpi links MPI.
  const std::string own = own_path();
  const std::string plain = own.ends_with("/clrun-mpi") ? program_folder() + "/clrun" : own;
  WorkerCommand command{
      {request.settings.view.window ? program_folder() + "/clrun-view" : plain, std::string(worker_argument)},
      // Threads that spin while they wait would take the cores from a CPU device's own.
      {"OMP_WAIT_POLICY=passive"}};
  command.prints_to_stderr = !request.settings.view.buffer.empty();
  if (request.settings.sanitize) command.words.insert(command.words.begin(), "oclgrind");
  return command;
}

}  // namespace

std::string program_folder() { return folder_of(own_path()); }

void LocalExecutor::start(size_t slot, const Request& request) {
  Slot& own = slots_[slot];
  own.busy = true;
  try {
    const WorkerCommand command = command_for(request);
    if (!own.worker || own.worker->command() != command) own.worker = std::make_unique<WorkerProcess>(command);
    own.worker->send(request);
  } catch (const Error& error) {
    Result& result = own.refusal.emplace().result;
    result.status = error.status();
    result.message = error.what();
    if (request.settings.sanitize) result.message += "\n--sanitize needs Oclgrind: sudo apt install oclgrind";
    if (request.settings.view.window)
      result.message +=
          "\nthe window needs a clrun that was built with GLFW (libglfw3-dev); --record FOLDER needs none";
  }
}

std::optional<Executor::Finished> LocalExecutor::wait(double seconds) {
  constexpr size_t per_slot = 3;
  std::vector<pollfd> watched(per_slot * slots_.size(), {-1, POLLIN, 0});
  for (size_t slot = 0; slot < slots_.size(); ++slot) {
    if (slots_[slot].refusal) seconds = 0;
    if (!slots_[slot].busy || slots_[slot].refusal) continue;
    for (size_t i = 0; i < per_slot; ++i) watched[per_slot * slot + i].fd = slots_[slot].worker->descriptors()[i];
  }
  const timespec patience{static_cast<time_t>(seconds), static_cast<long>(1e9 * std::fmod(seconds, 1))};
  if (ppoll(watched.data(), watched.size(), &patience, nullptr) < 0) return std::nullopt;

  for (size_t slot = 0; slot < slots_.size(); ++slot) {
    Slot& own = slots_[slot];
    if (!own.busy) continue;
    std::optional<Reply> reply = own.refusal ? std::exchange(own.refusal, std::nullopt)
                                             : own.worker->collect(watched[per_slot * slot].revents != 0);
    if (!reply) continue;
    own.busy = false;
    if (reply->replace_worker) own.worker.reset();
    return Finished{slot, std::move(*reply)};
  }
  return std::nullopt;
}

std::string LocalExecutor::activity(size_t slot) const {
  return slots_[slot].worker ? slots_[slot].worker->activity().doing.get() : "";
}

}  // namespace clrun
