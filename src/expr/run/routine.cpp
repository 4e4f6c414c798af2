#include "expr/run/routine.hpp"

#include <algorithm>

#include "expr/ir/simplify.hpp"
#include "expr/ir/space.hpp"

namespace clrun {
namespace {

bool walks_along_memory(const Reduction& over) {
  return std::ranges::any_of(nodes_under({over.body}), [&](Ref node) {
    // A load that is the same for every element, such as a filter's weights, costs nothing either way.
    return node->op == Op::load && (node->free.size() > 1 || !over.first->is_constant()) &&
           steps_with(node->index(), over.variable);
  });
}

class Scheduler {
 public:
  /// With `keeps_faults`, what may fault is not hoisted: it must not run for an element whose range is empty.
  Scheduler(const Refs& inputs, Scheduler* outer, bool keeps_faults)
      : inputs_(inputs), outer_(outer), keeps_faults_(keeps_faults) {
    for (const Ref input : inputs) registers_[input] = routine_.registers++;
  }

  Routine finish(const Refs& outputs) {
    routine_.outputs = registers_of(outputs);
    return std::move(routine_);
  }

 private:
  std::vector<size_t> registers_of(const Refs& nodes) {
    std::vector<size_t> registers;
    for (const Ref node : nodes) registers.push_back(register_of(node));
    return registers;
  }

  [[nodiscard]] bool is_hoisted(Ref node) const {
    if (outer_ == nullptr || node->is_constant() || (keeps_faults_ && node->may_fault)) return false;
    return std::ranges::none_of(inputs_, [&](Ref input) { return node->depends_on(input); });
  }

  size_t register_of(Ref node) {
    if (const auto found = registers_.find(node); found != registers_.end()) return found->second;
    const size_t result = registers_[node] = routine_.registers++;
    if (is_hoisted(node)) {
      routine_.imports.push_back({result, outer_->register_of(node)});
    } else {
      routine_.code.push_back(instruction_for(node, result));
    }
    return result;
  }

  Routine::Instruction instruction_for(Ref node, size_t result) {
    Routine::Instruction instruction{node, result, {}, {}};
    double& cost = instruction.cost;
    if (node->is_reduction()) {
      const Reduction over = Reduction::of(node);
      instruction.operands = registers_of({over.first, over.end, over.guard});
      if (node->op == Op::nth) instruction.operands.push_back(register_of(node->rank()));
      instruction.inner.push_back(Scheduler({over.variable}, this, true).finish({over.body}));
      instruction.contiguous = walks_along_memory(over);
      cost = typical_length(over) * (instruction.inner[0].cost + 1);
    } else if (node->op == Op::loop) {
      Loop loop = Loop::of(node);
      instruction.operands = registers_of(loop.starts);
      loop.updates.insert(loop.updates.begin(), loop.condition);
      instruction.inner.push_back(Scheduler(loop.variables, this, false).finish(loop.updates));
      instruction.inner.push_back(Scheduler(loop.variables, this, false).finish({loop.result}));
      cost = unknown_length * instruction.inner[0].cost;
    } else if (node->op == Op::variable) {
      throw std::logic_error("unbound variable " + node->label);
    } else {
      instruction.operands = registers_of(node->args);
    }
    routine_.cost += cost;
    return instruction;
  }

  Refs inputs_;
  Scheduler* outer_;
  bool keeps_faults_;
  std::unordered_map<Ref, size_t> registers_;
  Routine routine_;
};

}  // namespace

Routine schedule(const Refs& inputs, const Refs& outputs) { return Scheduler(inputs, nullptr, false).finish(outputs); }

}  // namespace clrun
