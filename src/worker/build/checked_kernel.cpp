#include "worker/build/checked_kernel.hpp"

#include <algorithm>

#include "job/compiler_options.hpp"
#include "worker/build/driver_macros.hpp"

namespace clrun {
namespace {

Dialect dialect_for_copy(Device& device, const Source& source, const std::string& options, bool uses_cache) {
  if (source.compiled) refuse("the program has no source");
  if (!device.info().has_long()) refuse("the device has no 64-bit integers");
  if (device.quirks().is_simulator) refuse("the device is a simulator");
  return dialect_of(device, source, compiler_words_in(options), uses_cache);
}

std::string first_error_in(std::string_view log) {
  const size_t start = std::min(log.find("error"), log.size());
  return std::string(split(log.substr(start == log.size() ? 0 : start), '\n')[0]);
}

}  // namespace

CheckedKernel::CheckedKernel(Device& device, const Source& source, const std::string& kernel,
                             const std::string& options, const checked::CopyOptions& copy_options, bool uses_cache)
    : read(source, dialect_for_copy(device, source, options, uses_cache), {kernel}, uses_cache),
      copy(checked::copy_of(read, kernel, copy_options)) {}

void CheckedKernel::build(Device& device, const std::string& options, bool uses_cache) {
  Strings words = options_after_preprocessing(compiler_words_in(options));
  // A driver's default may be another version than Clang has read, and the hooks need 1.2.
  std::erase_if(words, [](const std::string& word) { return word.starts_with("-cl-std="); });
  words.push_back(fmt::format("-cl-std=CL{:.1f}", read.tree.version / 100.0));
  // With more registers, a group of 1024 items would not fit.
  if (device.quirks().takes_nvidia_options) words.emplace_back("-cl-nv-maxrregcount=64");
  try {
    program = std::make_unique<Program>(device, copy.text, join(words, " "),
                                        uses_cache && !device.quirks().compiles_all_for_a_binary);
  } catch (const Error& error) {
    if (error.status() != Status::build_error) throw;
    refuse("the driver cannot build the checked copy ({})", first_error_in(error.what()));
  }
}

}  // namespace clrun
