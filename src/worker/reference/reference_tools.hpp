#pragma once

#include "worker/parent/parent.hpp"
#include "worker/reference/host_compiler.hpp"
#include "worker/reference/python_process.hpp"

namespace clrun {

/// The compiler and the interpreter that a process keeps for the references of its cases.
class ReferenceTools {
 public:
  explicit ReferenceTools(Parent& parent) : parent_(parent) {}

  /// Starts what takes long to, so that it is ready once the kernel has run. Host code may read files that clrun does
  /// not know of, so nothing of it lasts from one round of --watch to the next.
  void start_case(const Job& job, uint64_t round);

  bool has_python(double seconds);
  /// It lasts until the next case.
  PythonServer& python_for(const reference::Python& function);
  HostCompiler& compiler() { return compiler_; }

 private:
  Parent& parent_;
  uint64_t round_ = 0;
  PythonProcess own_python_;
  std::unique_ptr<PythonServer> other_python_;
  HostCompiler compiler_;
};

}  // namespace clrun
