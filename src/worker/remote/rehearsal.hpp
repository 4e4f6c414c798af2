#pragma once

#include "core/protocol/request.hpp"
#include "worker/reference/revision.hpp"
#include "worker/remote/lending_disk.hpp"

namespace clrun {

/// What is known at home of a case that runs on a host.
struct Rehearsal {
  /// Reads the job and finds its headers as the worker will, which lends it their files. What goes wrong with them is
  /// left for the worker to find.
  Rehearsal(const Request& request, LendingDisk& lender, Disk& disk);

  Job job;  ///< As it reads in the case, with its files on `disk`.
  std::shared_ptr<Revision> revision;
  std::optional<Error> trouble_with_revision;
  bool may_lack_headers = false;
};

}  // namespace clrun
