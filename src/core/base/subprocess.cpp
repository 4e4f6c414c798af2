#include "core/base/subprocess.hpp"

#include <system_error>

#include "core/base/error.hpp"

namespace clrun {

Completed run_program(const Strings& words, ProcessSetup setup, double seconds, Output use) {
  const Descriptor output = memory_file();
  const Descriptor errors = memory_file();
  if (use == Output::kept) setup.output = &output;
  setup.errors = &errors;
  setup.joins_group = true;
  Completed completed;
  try {
    completed.ending = ChildProcess(words, setup).wait(seconds);
  } catch (const std::system_error& error) {
    raise(Status::error, "{}", error.what());
  }
  completed.output = contents_of(output);
  completed.errors = contents_of(errors);
  return completed;
}

}  // namespace clrun
