#include "engine/workers/relay.hpp"

#include <cstdio>

#include "core/base/clock.hpp"
#include "core/platform/signals.hpp"
#include "core/platform/streams.hpp"
#include "core/protocol/errands.hpp"
#include "core/protocol/host_link.hpp"
#include "core/protocol/wire.hpp"
#include "engine/workers/worker_process.hpp"

namespace clrun {
namespace {

class Relay {
 public:
  void run() {
    constexpr double seconds_between_looks = 0.1;
    is_connected_ =
        write_patiently(to_home_, fmt::format("{}{}\n", greeting_start, version_in_greeting()), HostLink::patience);
    link_.start_signs_of_life();
    while (is_connected_ && interrupting_signal() == 0) {
      FileList watched{&from_home_};
      if (is_busy_) std::ranges::copy(worker_->descriptors(), std::back_inserter(watched));
      await_readable(watched, is_busy_ ? seconds_between_looks : 1);
      listen();
      if (is_busy_) look_after_worker();
    }
    if (!worker_) return;
    worker_->start_chores();
    worker_->dismiss(now() + WorkerProcess::seconds_for_chores);
  }

 private:
  void send(std::string_view message) { is_connected_ = is_connected_ && link_.send(message); }

  void listen() {
    if (!await_readable({&from_home_}, 0)) {
      is_connected_ = now() < heard_at_ + HostLink::patience;
      return;
    }
    const std::optional<std::string> message = link_.receive();
    is_connected_ = message.has_value();
    heard_at_ = now();
    if (message && message->starts_with(request_mark)) start(unpack<Request>(message->substr(1)));
    // What was on its way to a worker that has died is dropped.
    if (message && message->starts_with(errand_mark) && is_busy_) worker_->pass_on(message->substr(1));
  }

  void start(const Request& request) {
    WorkerCommand command = worker_command(request, {std::string(far_worker_argument)});
    // PoCL looks for headers in the working folder first.
    command.folder = folder_without_headers;
    if (!worker_ || worker_->command() != command || worker_->is_gone()) {
      worker_.emplace(command, nullptr);
      worker_->on_errand = [this](std::string_view message) { send(message); };
    }
    worker_->send(request);
    is_busy_ = true;
    told_.clear();
    // Until the deputy has heard something, it takes a loss for one between two cases, and tries again.
    send(std::string(1, request_mark));
  }

  void look_after_worker() {
    if (const std::optional<Reply> reply = worker_->collect()) {
      is_busy_ = false;
      send(reply_mark + pack(*reply));
      if (reply->replace_worker) worker_.reset();
      return;
    }
    const Activity& activity = worker_->activity();
    if (std::string words = activity.text() + activity.warning.get(); words != told_) {
      told_ = std::move(words);
      send(activity_mark + std::string(reinterpret_cast<const char*>(&activity), sizeof activity));
    }
  }

  Descriptor from_home_ = take_standard_input();
  Descriptor to_home_ = take_standard_output();
  HostLink link_{from_home_, to_home_};
  std::optional<WorkerProcess> worker_;
  bool is_connected_ = true;
  bool is_busy_ = false;
  double heard_at_ = now();
  std::string told_;
};

}  // namespace

void relay() {
  catch_interrupts([] {});
  try {
    Relay().run();
  } catch (const std::exception& error) {
    (void)std::fprintf(stderr, "%s\n", error.what());
  }
}

}  // namespace clrun
