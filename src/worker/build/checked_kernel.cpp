#include "worker/build/checked_kernel.hpp"

#include "worker/build/copy_support.hpp"

namespace clrun {

void CheckedKernel::build(Device& device, const std::string& options, bool uses_cache) {
  Strings words = options_for_copy(read, options);
  // With more registers, a group of 1024 items would not fit.
  if (device.quirks().takes_nvidia_options) words.emplace_back("-cl-nv-maxrregcount=64");
  try {
    program = std::make_unique<Program>(device, copy.text, join(words, " "),
                                        uses_cache && !device.quirks().compiles_all_for_a_binary);
  } catch (const Error& error) {
    if (error.status() != Status::build_error) throw;
    refuse_build("the checked copy", error);
  }
}

}  // namespace clrun
