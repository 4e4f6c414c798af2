#pragma once

#include <fcntl.h>

#include <cstdio>

#include "base/descriptor.hpp"

namespace clrun {

/// During its life, what kernels print is dropped: they have said it once.
class Mute {
 public:
  Mute() : saved_(dup(STDOUT_FILENO)) { redirect(Descriptor(open("/dev/null", O_WRONLY | O_CLOEXEC))); }
  Mute(const Mute&) = delete;
  Mute& operator=(const Mute&) = delete;
  ~Mute() { redirect(saved_); }

 private:
  static void redirect(const Descriptor& to) {
    (void)std::fflush(stdout);
    dup2(to.get(), STDOUT_FILENO);
  }

  Descriptor saved_;
};

}  // namespace clrun
