#include "worker/build/copy_support.hpp"

#include <algorithm>

#include "job/compiler_options.hpp"
#include "worker/build/driver_macros.hpp"

namespace clrun {

std::unique_ptr<ReadProgram> read_kernel(Device& device, const Source& source, const std::string& kernel,
                                         const std::string& options, bool uses_cache) {
  if (source.compiled) refuse("the program has no source");
  if (device.quirks().is_simulator) refuse("the device is a simulator");
  return std::make_unique<ReadProgram>(source, dialect_of(device, source, compiler_words_in(options), uses_cache),
                                       Strings{kernel}, uses_cache);
}

Strings options_for_copy(const ReadProgram& read, const std::string& options) {
  Strings words = options_after_preprocessing(compiler_words_in(options));
  // A driver's default may be another version than Clang has read, and the hooks need 1.2.
  std::erase_if(words, [](const std::string& word) { return word.starts_with("-cl-std="); });
  words.push_back(fmt::format("-cl-std=CL{:.1f}", read.tree.version / 100.0));
  return words;
}

void refuse_build(std::string_view copy, const Error& error) {
  const std::string_view log = error.what();
  const size_t start = log.find("error");
  refuse("the driver cannot build {} ({})", copy,
         split(log.substr(start == std::string_view::npos ? 0 : start), '\n')[0]);
}

}  // namespace clrun
