#pragma once

#include "source/tree/read_program.hpp"
#include "worker/device/device.hpp"

// What all copies of a kernel need.
namespace clrun {

/// A kernel as the device's compiler sees it under some options. `source` must outlive the result.
std::unique_ptr<ReadProgram> read_kernel(Device& device, const Source& source, const std::string& kernel,
                                         const std::string& options, bool uses_cache);

/// The options for a copy of what was built with `options`.
Strings options_for_copy(const ReadProgram& read, const std::string& options);

/// Says that the driver cannot build a copy.
[[noreturn]] void refuse_build(std::string_view copy, const Error& error);

}  // namespace clrun
