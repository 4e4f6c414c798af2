#pragma once

#include <atomic>

#include "expr/ir/graph.hpp"
#include "expr/run/pace.hpp"

// What may stop an evaluation.
namespace clrun {

/// Whether evaluation stops at an index out of range and its kin, or carries on with a harmless value.
enum class Faults { stop, ignore };

/// For evaluation that has no deadline. Threads share it.
class WorkLimit {
 public:
  struct Exceeded {};

  explicit WorkLimit(double operations) : left_(static_cast<int64_t>(operations)) {}
  /// Throws Exceeded or Interrupted.
  void spend(size_t operations);

 private:
  std::atomic<int64_t> left_;
};

struct RunRules {
  Faults faults = Faults::stop;
  WorkLimit* limit = nullptr;
  const Announce* announce = nullptr;
};

/// A Fault as it leaves an interpreter.
class FaultError : public Error {
 public:
  explicit FaultError(const Error& error) : Error(error) {}
};

/// Something that an expression cannot do. The variables' values are gathered as it travels outwards.
struct Fault {
  Ref node;
  Status status;
  std::string cause;
  size_t lane;
  std::vector<std::string> variables;

  void add_variable(Ref variable, Cell value);
  [[nodiscard]] FaultError error() const;
};

}  // namespace clrun
