#pragma once

#include "core/platform/process.hpp"
#include "core/protocol/host_link.hpp"
#include "core/protocol/request.hpp"

namespace clrun {

/// It is no std::exception, so that nothing takes it for the failure of a step.
struct LinkFailure {
  LinkTrouble trouble;
  std::string message;
};

/// The user's ssh, with a relay at its other end. Each call may throw a LinkFailure.
class SshConnection {
 public:
  explicit SshConnection(std::string host);

  void send(std::string_view message);
  std::string receive();

 private:
  void await_greeting();
  [[noreturn]] void report_no_greeting();
  [[noreturn]] void report_loss();

  std::string host_;
  Descriptor line_;
  Descriptor errors_ = memory_file();
  HostLink link_{line_, line_};
  std::optional<ChildProcess> ssh_;  ///< It ends first, so that the link never waits to write.
};

}  // namespace clrun
