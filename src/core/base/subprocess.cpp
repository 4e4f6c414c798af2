#include "core/base/subprocess.hpp"

#include <system_error>

#include "core/base/error.hpp"
#include "core/base/files.hpp"
#include "core/base/limits.hpp"
#include "core/platform/pages.hpp"
#include "core/platform/streams.hpp"

namespace clrun {

Completed run_program(const Strings& words, const std::string& folder, double seconds, std::map<int, int> descriptors,
                      const Strings& variables) {
  const Descriptor output = memory_file();
  const Descriptor errors = memory_file();
  descriptors.try_emplace(static_cast<int>(Stream::output), output.get());
  descriptors.try_emplace(static_cast<int>(Stream::errors), errors.get());
  Completed completed;
  try {
    completed.ending =
        ChildProcess(words, {}, descriptors, {.folder = folder, .joins_group = true, .variables = variables})
            .wait(seconds);
  } catch (const std::system_error& error) {
    raise(Status::error, "{}", error.what());
  }
  completed.output = read_file(path_of(output), limits::buffer_bytes);
  completed.errors = read_file(path_of(errors), limits::buffer_bytes);
  return completed;
}

}  // namespace clrun
