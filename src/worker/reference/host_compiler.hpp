#pragma once

#include <map>

#include "core/base/subprocess.hpp"
#include "core/protocol/errands.hpp"
#include "job/job.hpp"
#include "worker/reference/c_caller.hpp"

namespace clrun {

/// A program for this machine, and the files that it was made from.
struct HostProgram {
  std::string executable;
  Strings files;
};

struct BuiltFunction {
  uint64_t digest = 0;
  Strings files;
};

/// Builds C and C++ references with the system's compiler. Nothing is kept between commands: no key could cover every
/// header, variable and library that a build depends on.
class HostCompiler {
 public:
  // On a host, these two are errands.
  BuiltFunction build(const reference::C& reference, const std::vector<CArgument>& arguments, double seconds);
  Completed run(const reference::C& reference, const std::vector<CArgument>& arguments, const Descriptor& shared,
                double seconds);

  /// Does one of those for a host. `files` gets the ones that the program is made from.
  std::string serve(const ErrandNote& note, const FileList& shared, const reference::C& reference, double seconds,
                    Strings& files);

 private:
  const HostProgram& program_for(const reference::C& reference, const std::vector<CArgument>& arguments,
                                 double seconds);

  std::map<std::string, HostProgram> built_;
};

}  // namespace clrun
