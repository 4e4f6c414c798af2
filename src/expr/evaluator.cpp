#include "expr/evaluator.hpp"

#include "expr/run/host_stages.hpp"

namespace clrun {

Evaluator Evaluator::without_memo() const {
  Evaluator copy = *this;
  copy.planner_.marks_keepable = false;
  return copy;
}

std::optional<Choice> Evaluator::run_stages(Plan plan, Faults faults) {
  std::map<const Table*, uint64_t> keys;
  for (const TablePtr& table : plan.stages) {
    if (table->stage().keeps == nullptr) continue;
    const uint64_t key = keys[table.get()] = TableMemo::key_of(table->stage().keeps);
    if (std::optional<Array> kept = memo_->find(key)) table->set(std::move(*kept));
  }
  if (!keys.empty()) plan = Plan::of(plan.outputs);

  for (TablePtr& next : plan.stages) {
    // The plan lets go of it, so that it is freed with the last stage or node that reads it.
    const TablePtr table = std::move(next);
    HostStages host(graph, {faults, limit_});
    try {
      std::optional<Array> values = host.run(*table);
      if (!values) return table->stage().choice;
      if (table->stage().keeps != nullptr) memo_->keep(keys.at(table.get()), *values);
      table->set(std::move(*values));
    } catch (const FaultError&) {
      // A table covers elements that may never be asked for. Run as written, the fault shows if it is real.
      return Choice{table->stage().choice.variable, Rewrite::hoist};
    }
    work_ += host.work;
  }
  return std::nullopt;
}

Refs Evaluator::prepare(const Refs& outputs, Faults faults, double times, Ref varying) {
  for (;;) {
    Plan plan = planner_.plan(outputs, times, varying);
    Refs planned = plan.outputs;
    const std::optional<Choice> failed = run_stages(std::move(plan), faults);
    if (!failed) return planned;
    planner_.avoid(*failed);
  }
}

Interpreter Evaluator::compile(const Space& space, const Refs& outputs, Faults faults, std::optional<double> times) {
  return {graph, space, prepare(outputs, faults, times.value_or(space.volume()), nullptr), {faults, limit_}};
}

double Evaluator::share_tables(const Refs& outputs, Ref varying, double times) {
  const Refs planned = prepare(outputs, Faults::ignore, times, varying);
  Refs inputs;
  for (const Ref output : planned) inputs.insert(inputs.end(), output->free.begin(), output->free.end());
  return schedule(inputs, planned).cost + 1;
}

std::vector<Cell> Evaluator::values_at(const Space& space, const Refs& outputs, std::span<const size_t> positions) {
  const auto times = static_cast<double>(positions.size());
  Interpreter interpreter = compile(space, outputs, Faults::ignore, times);
  work_ += interpreter.cost() * times;
  return interpreter.values_at(positions);
}

Cell Evaluator::evaluate(Ref node) {
  if (node->is_constant()) return node->value;
  Cell value = 0;
  compile({}, {node}, Faults::stop).run(0, 1, [&](const Block& block) { value = block[0][0]; });
  return value;
}

}  // namespace clrun
