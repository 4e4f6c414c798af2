#include "expr/run/looper.hpp"

#include <algorithm>

#include "core/base/limits.hpp"

namespace clrun {
namespace {

class Looper : public Frame::Nest {
 public:
  Looper(const Routine::Instruction& instruction, const RunRules& rules)
      : instruction_(instruction),
        faults_(rules.faults),
        turn_(instruction.inner[0], rules),
        ending_(instruction.inner[1], rules),
        states_(2 * instruction.operands.size()) {}

  void run(Frame& outer, Register& result) override {
    const size_t count = outer.count();
    const size_t variables = instruction_.operands.size();
    for (size_t i = 0; i < variables; ++i) state(i, 0).alias(outer.operand(instruction_, i));
    turn_.import_block(outer);

    int64_t turns = 0;
    for (;; ++turns) {
      for (size_t i = 0; i < variables; ++i) turn_.input(i).alias(state(i, turns));
      turn_.run(count, outer.mask());
      const Cell* goes_on = lanes_that_go_on(outer);
      if (!any_equal(goes_on, count, 1) || (turns == limits::loop_turns && faults_ == Faults::ignore)) break;
      if (turns == limits::loop_turns) {
        const auto lane = static_cast<size_t>(std::find(goes_on, goes_on + count, 1) - goes_on);
        throw Fault{instruction_.node,
                    Status::invalid,
                    fmt::format("the loop has not ended after {} turns, the limit", turns),
                    lane,
                    {}};
      }
      for (size_t i = 0; i < variables; ++i)
        blend(state(i, turns + 1).overwrite(), goes_on, turn_.output(i + 1).cells(count), state(i, turns).cells(count),
              count);
    }

    ending_.import_block(outer);
    for (size_t i = 0; i < variables; ++i) ending_.input(i).alias(state(i, turns));
    ending_.run(count, outer.mask());
    result.alias(ending_.output(0));
  }

 private:
  /// Updates are simultaneous, so each variable alternates between two registers.
  Register& state(size_t variable, int64_t turns) { return states_[2 * variable + static_cast<size_t>(turns % 2)]; }

  const Cell* lanes_that_go_on(const Frame& outer) {
    const Cell* condition = turn_.output(0).cells(outer.count());
    if (outer.mask() == nullptr) return condition;
    Cell* masked = masked_.overwrite();
    blend(masked, outer.mask(), condition, outer.mask(), outer.count());
    return masked;
  }

  const Routine::Instruction& instruction_;
  Faults faults_;
  Frame turn_;  ///< Its outputs are the condition and the updates.
  Frame ending_;
  std::vector<Register> states_;
  Register masked_;
};

}  // namespace

std::unique_ptr<Frame::Nest> make_looper(const Routine::Instruction& instruction, const RunRules& rules) {
  return std::make_unique<Looper>(instruction, rules);
}

}  // namespace clrun
