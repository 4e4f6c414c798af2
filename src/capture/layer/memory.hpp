#pragma once

#include <optional>

#include "capture/layer/driver.hpp"
#include "capture/spool/records.hpp"

namespace clrun::layer {

/// Memory that a launch takes.
struct LiveMemory {
  void* handle = nullptr;  ///< A cl_mem, or the start of shared virtual memory.
  spool::Memory record;
  bool host_may_read = true;
  std::string obstacle;  ///< What it is, if it cannot be captured.
};

// Each gives nothing unless the program holds such an object. Any value may be asked about.
std::optional<LiveMemory> memory_object(void* handle);
std::optional<LiveMemory> svm_around(void* pointer);
std::optional<spool::Argument> sampler_argument(void* handle);

/// Whether the program holds a memory object or a sampler by that handle. This asks no driver.
bool is_object(void* handle);

/// A command may write it, if it is a memory object.
void note_use(void* handle);

void watch_memory(cl_icd_dispatch& calls);

}  // namespace clrun::layer
