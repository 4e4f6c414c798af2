#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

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

/// From the status that the system gives.
Ending ending_of_status(int status);

/// Where a child runs.
struct Surroundings {
  std::string folder;  ///< Empty for this process's own.
  /// It is then killed with this process's group, and its own children are not killed with it.
  bool joins_group = false;
  /// NAME=value to set a variable whatever it is here, or NAME to leave it out.
  std::vector<std::string> variables = {};
};

/// Another program. Unless it joins this one's, it is in a group of its own, so it is not hit by Ctrl-C, and the
/// linkers that drivers start can be killed with it. When this is destroyed it is killed and waited for.
class ChildProcess {
 public:
  /// `defaults` are NAME=value, for variables that are not set already. `descriptors` maps each number that the child
  /// gets to one of this process. Its standard input is empty.
  ChildProcess(std::vector<std::string> words, std::vector<std::string> defaults, const std::map<int, int>& descriptors,
               const Surroundings& surroundings = {});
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
  int id_ = 0;
  bool has_own_group_;
};

/// Whether a child that outlives this process is going to be waited for. In many containers it stays a zombie.
bool init_collects_orphans();

// About this process.

std::string own_path();
int own_id();
/// Each as NAME=value.
std::vector<std::string> all_variables();
void set_variable(const char* name, const std::string& value);
/// Has it killed when its parent ends, and leave no core file.
void become_expendable();

}  // namespace clrun
