#pragma once

#include "core/platform/disk.hpp"

namespace clrun {

/// A program that has called clrun, as far as workers need it. As a disk it has the arrays that it has handed over,
/// and this machine's files.
class Caller : public Disk {
 public:
  /// An empty file for the final contents of a buffer.
  virtual const Descriptor& file_for(const std::string& buffer) = 0;
  /// A new channel on which it serves its reference.
  virtual Descriptor channel_to_reference() = 0;
};

}  // namespace clrun
