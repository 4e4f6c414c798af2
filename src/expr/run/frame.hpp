#pragma once

#include <vector>

#include "expr/run/registers.hpp"
#include "expr/run/routine.hpp"

namespace clrun {

/// Whether a program stops at an index out of range and its kin, or carries on with a harmless value.
enum class Faults { stop, ignore };

/// A Fault as it leaves a program.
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

/// The registers of one routine on one thread. Running it computes every node for a block of lanes.
class Frame {
 public:
  Frame(const Routine& routine, Faults faults);

  Register& input(size_t index) { return registers_[index]; }
  Register& output(size_t index) { return registers_[routine_.outputs[index]]; }

  /// Only the lanes where `mask` is set, or all without one, may throw a Fault.
  void run(size_t count, const Cell* mask = nullptr);

 private:
  using Instruction = Routine::Instruction;

  /// What a reduction or a loop needs beyond its result.
  struct Workspace {
    std::vector<Frame> frames;
    std::vector<Register> registers;
    std::vector<Cell> terms;
  };

  Register& operand(const Instruction& instruction, size_t index) { return registers_[instruction.operands[index]]; }
  [[nodiscard]] bool is_live(const Register& guard, size_t lane) const {
    return guard.at(lane) != 0 && (mask_ == nullptr || mask_[lane] != 0);
  }

  // frame.cpp
  void apply(const Instruction& instruction, Register& result);
  bool apply_to_lines(const Instruction& instruction, Register& result);
  void check_index(const Instruction& instruction, Register& result);
  void check_divisor(const Instruction& instruction, Register& result);
  void load(const Instruction& instruction, Register& result);
  void watch(const Instruction& instruction, Register& loaded);

  // frame_loops.cpp
  void import_block(const Frame& outer);
  void import_lane(const Frame& outer, size_t lane);
  size_t length_at(const Instruction& instruction, size_t lane);
  template <class Visit>
  void walk_range(const Instruction& instruction, Frame& body, size_t lane, const Visit& visit);
  void reduce(const Instruction& instruction, Workspace& space, Register& result);
  void reduce_each_lane(const Instruction& instruction, Workspace& space, Register& result);
  void reduce_in_step(const Instruction& instruction, Workspace& space, Register& result, size_t longest, bool even);
  void nth(const Instruction& instruction, Workspace& space, Register& result);
  void span(const Instruction& instruction, Register& result);
  void loop(const Instruction& instruction, Workspace& space, Register& result);

  const Routine& routine_;
  Faults faults_;
  std::vector<Register> registers_;
  std::vector<Workspace> workspaces_;  ///< In the order of the instructions that need one.
  size_t count_ = 0;
  const Cell* mask_ = nullptr;
};

}  // namespace clrun
