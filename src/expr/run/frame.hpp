#pragma once

#include "expr/run/fault.hpp"
#include "expr/run/registers.hpp"
#include "expr/run/routine.hpp"

namespace clrun {

/// The registers of one routine on one thread. Running it computes every node for a block of lanes.
class Frame {
 public:
  using Instruction = Routine::Instruction;

  /// Carries out an instruction that has routines of its own.
  class Nest {
   public:
    Nest() = default;
    Nest(const Nest&) = delete;
    Nest& operator=(const Nest&) = delete;
    virtual ~Nest() = default;

    /// For the block that `outer` is running.
    virtual void run(Frame& outer, Register& result) = 0;
  };

  Frame(const Routine& routine, const RunRules& rules);

  Register& input(size_t index) { return registers_[index]; }
  Register& output(size_t index) { return registers_[routine_.outputs[index]]; }
  /// Takes what the enclosing routine has computed: for the whole block, or one lane's for every lane.
  void import_block(const Frame& outer);
  void import_lane(const Frame& outer, size_t lane);

  /// Only the lanes where `mask` is set, or all without one, may throw a Fault.
  void run(size_t count, const Cell* mask = nullptr);

  // While it runs:
  [[nodiscard]] size_t count() const { return count_; }
  [[nodiscard]] const Cell* mask() const { return mask_; }
  Register& operand(const Instruction& instruction, size_t index) { return registers_[instruction.operands[index]]; }
  [[nodiscard]] bool is_live(const Register& guard, size_t lane) const {
    return guard.at(lane) != 0 && (mask_ == nullptr || mask_[lane] != 0);
  }

 private:
  void apply(const Instruction& instruction, Register& result);
  bool apply_to_lines(const Instruction& instruction, Register& result);
  void check_index(const Instruction& instruction, Register& result);
  void check_divisor(const Instruction& instruction, Register& result);
  void load(const Instruction& instruction, Register& result);
  void watch(const Instruction& instruction, Register& loaded);
  void span(const Instruction& instruction, Register& result);

  const Routine& routine_;
  RunRules rules_;
  std::vector<Register> registers_;
  std::vector<std::unique_ptr<Nest>> nests_;  ///< In the order of the instructions that need one.
  size_t count_ = 0;
  const Cell* mask_ = nullptr;
};

}  // namespace clrun
