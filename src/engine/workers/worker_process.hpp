#pragma once

#include <array>
#include <functional>

#include "core/base/scratch.hpp"
#include "core/platform/descriptor.hpp"
#include "core/platform/process.hpp"
#include "core/protocol/activity.hpp"
#include "core/protocol/request.hpp"
#include "engine/workers/disk_server.hpp"

namespace clrun {

/// How to start a worker.
struct WorkerCommand {
  Strings words;
  Strings environment;            ///< NAME=value
  bool prints_to_stderr = false;  ///< What it prints is passed on to standard error at once, as a view needs.
  std::string folder = {};        ///< Empty for this process's own.
  bool operator==(const WorkerCommand&) const = default;
};

/// The one that suits a request. `arguments` are one of those in worker_link.hpp, and what follows that.
WorkerCommand worker_command(const Request& request, const Strings& arguments);

/// One worker, from its parent's side. It is killed when this is destroyed.
class WorkerProcess {
 public:
  /// Starts it by exec: a child that was only forked hangs once OpenCL or OpenMP has run.
  WorkerProcess(WorkerCommand command, Caller* caller);

  static constexpr double seconds_for_chores = 1.5;

  void send(const Request& request);
  /// As the command ends, lets it store what it has built, if it has any such chores.
  void start_chores();
  /// Kills it, once those are done or at the deadline. A GPU's driver takes 0.1 s to let a process go, so that is
  /// waited for only if nobody else would, and only once all workers have been killed.
  void dismiss(double deadline);

  /// What to wait on for news.
  [[nodiscard]] std::array<const Descriptor*, 3> descriptors() const {
    return {&channel_, &output_.pipe, &errors_.pipe};
  }
  /// The reply, if there is one by now. For a worker that has died or overrun its deadline, one is made up.
  std::optional<Reply> collect();

  /// For a relay: collect() gives this each message that is for the worker's home, and pass_on() takes those from
  /// there.
  std::function<void(std::string_view message)> on_errand;
  void pass_on(std::string_view message);

  /// Whether it has ended since its last reply, which is no fault of the next case.
  [[nodiscard]] bool is_gone() const { return await_readable({&channel_}, 0); }

  [[nodiscard]] const WorkerCommand& command() const { return command_; }
  /// As of the latest collect().
  [[nodiscard]] const Activity& activity() const { return activity_; }

 private:
  /// What the worker prints to one stream.
  struct Capture {
    Descriptor pipe;
    std::string text;
    bool is_echoed = false;
    bool is_muted = false;
    void drain();
  };

  Reply finish(Reply reply);
  Reply reply_for_loss(bool late);

  WorkerCommand command_;
  Descriptor channel_;
  Capture output_;
  Capture errors_;
  Descriptor activity_file_ = memory_file();
  Activity activity_;
  Forewarning forewarning_;
  DiskServer disk_;
  double served_at_ = 0;        ///< When it last had to wait for this process.
  double running_timeout_ = 0;  ///< Of the last request, if that is shorter than its timeout.
  bool has_chores_ = false;
  ScratchFolder scratch_;
  std::optional<ChildProcess> process_;
};

}  // namespace clrun
