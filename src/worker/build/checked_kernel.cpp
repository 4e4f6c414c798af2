#include "worker/build/checked_kernel.hpp"

#include "source/traced/traced_copy.hpp"
#include "worker/build/copy_support.hpp"

namespace clrun {

CheckedKernel::CheckedKernel(const ReadProgram& original, const std::string& kernel,
                             const checked::CopyOptions& options)
    : read(original), copy(options.traces ? traced::copy_of(read, kernel) : checked::copy_of(read, kernel, options)) {}

void CheckedKernel::start_build(Device& device, const std::string& options, bool uses_cache) {
  Strings words = options_for_copy(read, options);
  // With more registers, a group of 1024 items would not fit.
  if (device.quirks().takes_nvidia_options) words.emplace_back("-cl-nv-maxrregcount=64");
  pending.emplace(device, ProgramInput{.text = copy.text, .options = join(words, " "), .cache = uses_cache});
}

void CheckedKernel::finish_build() {
  if (program) return;
  try {
    (program = pending->take())->keep();
  } catch (const Error& error) {
    if (error.status() != Status::build_error) throw;
    refuse_build("the checked copy", error);
  }
}

}  // namespace clrun
