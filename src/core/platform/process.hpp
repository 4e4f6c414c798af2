#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "core/platform/descriptor.hpp"

struct uv_process_s;

namespace clrun {

/// How a process ended.
struct Ending {
  enum class Kind {
    exit,
    bad_address,
    fault,      ///< Any other signal that it brought on itself.
    killed,     ///< By the signal that cannot be caught, which the system also sends when it runs out of memory.
    dismissed,  ///< By a signal that asks a process to end.
  };
  Kind kind = Kind::exit;
  std::string cause;  ///< "code 3", or "SIGSEGV (Segmentation fault)"
  bool is_success = false;
};

/// `signal` is 0 if the process has exited by itself.
Ending ending_of(int64_t code, int signal);

/// What a child is given.
struct ProcessSetup {
  std::string folder = {};  ///< Empty for this process's own.
  /// NAME=value to set a variable, or NAME to leave it out.
  std::vector<std::string> variables = {};
  const Descriptor* input = nullptr;  ///< Null for an empty one.
  // Null for the stream of this process.
  const Descriptor* output = nullptr;
  const Descriptor* errors = nullptr;
  std::vector<const Descriptor*> handles = {};  ///< For Descriptor::inherited().
  /// It is then killed with this process's group, and its own children are not killed with it.
  bool joins_group = false;
};

/// Another program. Unless it joins this one's, it is in a group of its own, so it is not hit by Ctrl-C, and the
/// linkers that drivers start can be killed with it. When this is destroyed it is killed and waited for. It belongs to
/// the thread that started it.
class ChildProcess {
 public:
  ChildProcess(std::vector<std::string> words, const ProcessSetup& setup);
  ChildProcess(const ChildProcess&) = delete;
  ChildProcess& operator=(const ChildProcess&) = delete;
  ~ChildProcess() { stop(); }

  /// Kills it, and does not wait.
  void kill() const;
  /// Nothing if it has not ended after so long.
  std::optional<Ending> wait(double seconds);
  /// Kills it if it still runs, and waits.
  Ending stop();
  /// Kills it, and never waits. For when this process is about to end.
  void leave_to_init();

 private:
  uv_process_s* process_;
  std::optional<Ending> ending_;
  bool has_own_group_;
};

/// Whether a child that outlives this process is going to be waited for. In many containers it stays a zombie.
bool init_collects_orphans();

// About this process.

std::string own_path();

/// Each as NAME=value.
std::vector<std::string> all_variables();
/// The same after `changes`, which are as in a ProcessSetup.
std::vector<std::string> variables_with(const std::vector<std::string>& changes);
void set_variable(const char* name, const std::string& value);
/// Has it killed when its parent ends, and leave no core file.
void become_expendable();

/// C and C++ for a program that includes no header. Its `clrun_attach()` has it killed when its parent ends, and maps
/// the first of its handles.
std::string_view attaching_code();

}  // namespace clrun
