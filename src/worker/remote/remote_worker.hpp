#pragma once

#include <memory>

#include "core/protocol/errands.hpp"
#include "worker/parent/parent.hpp"
#include "worker/remote/ssh_connection.hpp"

namespace clrun {

class ErrandServer;

/// A worker on a host, from the side of the user's machine. It connects when it is first needed, and again after a
/// loss.
class RemoteWorker {
 public:
  /// Does an errand as an ErrandServer would, or leaves it to that with nothing.
  using OwnErrands = std::function<std::optional<std::string>(const ErrandNote&, std::vector<Descriptor>& files)>;

  /// `parent` has the files, and hears what the worker is doing.
  RemoteWorker(std::string host, Parent& parent);
  RemoteWorker(const RemoteWorker&) = delete;
  RemoteWorker& operator=(const RemoteWorker&) = delete;
  ~RemoteWorker();

  /// If the connection fails, the reply says so.
  Reply answer(const Request& request, const OwnErrands& own = nullptr);
  [[nodiscard]] const std::string& host() const { return host_; }

 private:
  Reply connect_and_ask(const Request& request, const OwnErrands& own);
  void log_in(uint64_t round);
  Reply ask(const Request& request, const OwnErrands& own);
  /// The next that is for an errand. The reply is thrown, since it ends any.
  std::string next_message();
  void do_errand(const ErrandNote& note, const OwnErrands& own);
  void tell_parent();

  std::string host_;
  Parent& parent_;
  std::unique_ptr<ErrandServer> errands_;
  std::unique_ptr<SshConnection> connection_;
  bool has_heard_ = false;  ///< From the host, in this case.
  Activity activity_;
  struct FailedLogin {
    uint64_t round;
    double time;
    LinkFailure failure;
  };
  std::optional<FailedLogin> failed_login_;
};

/// The main function of a process that passes for a worker, and has its cases run on a host.
void serve_as_deputy(Parent& parent, const std::string& host);

}  // namespace clrun
