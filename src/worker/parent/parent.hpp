#pragma once

#include <memory>
#include <optional>

#include "core/platform/disk.hpp"
#include "core/protocol/activity.hpp"
#include "core/protocol/request.hpp"

namespace clrun {

/// All that a worker knows of the process that it works for. It is also the disk that has the user's files.
class Parent : public Disk {
 public:
  /// Waits for one. Nothing if the parent is gone.
  virtual std::optional<Request> next_request() = 0;
  virtual void reply(const Reply& reply) = 0;
  /// It takes the place of any earlier one of the case.
  virtual void forewarn(const Forewarning& forewarning) = 0;
  /// Safe in a signal handler.
  virtual void tell(const Activity& activity) = 0;
  /// What has been learnt of files holds until this is called, or the next request comes.
  virtual void forget_files() = 0;

  // These two are for a job that a program has made.
  /// Gives it a buffer as a NumPy file. With no parts, the buffer holds the array that it gave.
  virtual void hand_back(const std::string& buffer, FileParts parts) = 0;
  /// A new channel on which it serves its reference.
  virtual Descriptor reach_caller() = 0;
};

/// The process that has started this one.
std::unique_ptr<Parent> local_parent();
/// The same if that is a relay. It is also a Home.
std::unique_ptr<Parent> far_parent();

}  // namespace clrun
