#pragma once

#include <cstring>
#include <set>

#include "capture/layer/programs.hpp"

namespace clrun::layer {

/// An argument as it was last set. What it means is only worked out for a launch that is kept.
struct GivenArgument {
  enum class Kind : uint8_t { unset, bytes, size, svm_pointer };

  Kind kind = Kind::unset;
  std::string bytes;
  size_t size = 0;

  /// Null unless it has the size of one.
  [[nodiscard]] void* as_handle() const {
    void* handle = nullptr;
    if (bytes.size() == sizeof handle) std::memcpy(&handle, bytes.data(), sizeof handle);
    return handle;
  }
};

/// It needs no lock: OpenCL lets only one thread at a time set the arguments of a kernel.
struct KernelFacts {
  std::string name;
  std::shared_ptr<ProgramFacts> program;
  std::vector<GivenArgument> arguments;
  bool is_wanted = false;  ///< By its name.
  /// By which it may follow pointers into memory that is no argument.
  std::set<cl_kernel_exec_info> ways_to_other_memory = {};
};

/// Null if it is not known.
std::shared_ptr<KernelFacts> facts_of(cl_kernel kernel);

void watch_kernels(cl_icd_dispatch& calls);

}  // namespace clrun::layer
