#pragma once

#include <map>

#include "job/job.hpp"

namespace clrun {

/// A program for this machine, and the files that it was made from.
struct HostProgram {
  std::string executable;
  Strings files;
};

/// Builds C and C++ references with the system's compiler. Nothing is kept between commands: no key could cover every
/// header, variable and library that a build depends on.
class HostCompiler {
 public:
  /// `callers` are texts with a main function, to follow the user's file; the first that compiles is used.
  const HostProgram& build(const reference::C& reference, const Strings& callers, double seconds);

 private:
  std::map<std::string, HostProgram> built_;
};

bool is_cpp(const std::string& path);

}  // namespace clrun
