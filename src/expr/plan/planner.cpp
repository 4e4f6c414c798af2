#include "expr/plan/planner.hpp"

#include <algorithm>
#include <atomic>
#include <numeric>

#include "base/parallel.hpp"
#include "expr/ir/simplify.hpp"

namespace clrun {
namespace {

/// Below this many terms in all, no plan beats running the reduction as written.
constexpr double least_work = 4096;

/// Turns k in a..a + n into k in 0..n, which moves the dependence on a into the body. A fault in a moves with
/// it, so the body must read k if there may be one.
Ref counted_from_zero(Graph& graph, Ref node) {
  const Reduction over = Reduction::of(node);
  const std::optional<int64_t> length = constant_difference(over.end, over.first);
  if (!length || *length < 1 || over.first->is_constant()) return node;
  if ((over.first->may_fault || over.end->may_fault) && !over.body->depends_on(over.variable)) return node;
  const Ref offset = graph.counter("", static_cast<size_t>(*length));
  Replacements shift{{over.variable, graph.add(over.first, offset)}};
  return graph.rebuild(node, Reduction{offset, graph.integer(0), graph.integer(*length),
                                       substitute(graph, over.body, shift), over.guard});
}

/// A flat index that is only used as i / n and i % n stands for a row and a column. This gives each a variable, and
/// returns in `meanings` what they stand for.
Ref with_digits_as_variables(Graph& graph, Ref node, Replacements& meanings) {
  for (const Ref variable : Refs(node->free)) {
    Replacements digits;
    for (const Ref part : nodes_under({node})) {
      const bool digit =
          part->is(Role::divide) || part->is(Role::remainder) || part->is(Role::shift_right) || part->is(Role::bit_and);
      if (digit && part->left() == variable && part->right()->is_constant() && !part->real)
        digits[part] = graph.variable("", part->range);
    }
    Replacements done = digits;
    const Ref split = substitute(graph, node, done);
    if (split->depends_on(variable)) continue;
    for (const auto& [part, stand_in] : digits) meanings[stand_in] = part;
    node = split;
  }
  return node;
}

}  // namespace

Array make_table(size_t size, bool real) { return Array(Layout(Type(real ? Scalar::f64 : Scalar::i64), {size})); }

Refs without(Refs variables, Ref variable) {
  std::erase(variables, variable);
  return variables;
}

Interpreter Planner::compile(const Space& space, const Refs& outputs, Faults faults, std::optional<double> times) {
  faults_ = faults;
  Refs planned;
  for (const Ref output : outputs) planned.push_back(plan(output, times.value_or(space.volume())));
  return {graph, space, planned, faults};
}

double Planner::share_tables(const Refs& outputs, Ref varying, double times) {
  faults_ = Faults::ignore;
  varying_ = varying;
  Refs planned;
  Refs inputs;
  for (const Ref output : outputs) {
    const Refs& free = planned.emplace_back(plan(output, times))->free;
    inputs.insert(inputs.end(), free.begin(), free.end());
  }
  varying_ = nullptr;
  return schedule(inputs, planned).cost + 1;
}

std::vector<Cell> Planner::values_at(const Space& space, const Refs& outputs, std::span<const size_t> positions) {
  const auto times = static_cast<double>(positions.size());
  Interpreter program = compile(space, outputs, Faults::ignore, times);
  work_ += program.cost() * times;
  return program.values_at(positions);
}

Cell Planner::evaluate(Ref node) {
  if (node->is_constant()) return node->value;
  Cell value = 0;
  compile({}, {node}, Faults::stop).run(0, 1, [&](const Block& block) { value = block[0][0]; });
  return value;
}

bool Planner::exceeds(const Space& space, Ref count, Cell limit) {
  if (count->is_integer(0)) return false;
  Interpreter program = compile(space, {count}, faults_);
  std::atomic<Cell> total = 0;
  for (size_t first = 0, piece = 1 << 14; first < space.size() && total <= limit; first += piece, piece *= 2) {
    program.run(first, std::min(first + piece, space.size()),
                [&](const Block& block) { total += std::accumulate(block[0], block[0] + block.count, Cell{0}); });
  }
  return total > limit;
}

Array Planner::tabulate(const Space& space, Ref node) { return fill_table(space, plan(node, space.volume())); }

Array Planner::fill_table(const Space& space, Ref planned) {
  Array table = make_table(space.size(), planned->real);
  Interpreter program(graph, space, {planned}, faults_);
  work_ += program.cost() * space.volume();
  program.run(0, space.size(),
              [&](const Block& block) { std::copy_n(block[0], block.count, cells_of(table) + block.first); });
  return table;
}

Ref Planner::look_up(const Array& table, Ref index) {
  return graph.load(kept_contents("table", table), index, graph.integer(0));
}

Ref Planner::plan(Ref node, double times) {
  if (const auto found = planned_.find(node); found != planned_.end() && times <= 4 * found->second.times)
    return found->second.node;
  const bool may_tabulate = node->is_reduction() && (varying_ == nullptr || !node->depends_on(varying_));
  if (const Ref looked_up = may_tabulate ? tabulated(node, times) : nullptr)
    return (planned_[node] = {looked_up, INFINITY}).node;
  return (planned_[node] = {plan_arguments(node, times), times}).node;
}

Ref Planner::plan_arguments(Ref node, double times) {
  Refs args;
  for (const Ref arg : node->args) {
    const bool repeated = node->is_reduction() && args.size() == 3;
    args.push_back(plan(arg, repeated ? times * typical_length(Reduction::of(node)) : times));
  }
  return graph.rebuild(node, args);
}

/// A look-up that replaces a reduction, or null.
Ref Planner::tabulated(Ref node, double times) {
  if (times * typical_length(Reduction::of(node)) < least_work) return nullptr;
  try {
    Reduction over = Reduction::of(node);
    over.guard = graph.integer(1);
    const Ref unguarded = graph.rebuild(node, over);
    const Ref recalled = recall(unguarded, times);
    return recalled != nullptr ? recalled : rewrite(unguarded, times);
  } catch (const FaultError&) {
    // A table covers elements that the check may never ask for. Run as written, the fault shows if it is real.
    return nullptr;
  }
}

/// Takes a costly reduction from the memo, or puts it there.
Ref Planner::recall(Ref node, double times) {
  constexpr double least_terms_per_value = 32;
  const Space space{node->free};
  if (memo_ == nullptr || !node->is_reduction() || node->may_fault || space.volume() > std::min(times, largest_table) ||
      typical_length(Reduction::of(node)) < least_terms_per_value) {
    return nullptr;
  }
  const Array table = memo_->table_of(node, [&] {
    Planner once(graph);
    once.faults_ = faults_;
    return once.tabulate(space, node);
  });
  return look_up(table, space.position(graph));
}

Ref Planner::rewrite(Ref node, double times) {
  if (!node->is_reduction()) return plan(node, times);
  if (const Ref accumulated = accumulate_once(*this, node, times)) return accumulated;
  Replacements meanings;
  node = with_digits_as_variables(graph, counted_from_zero(graph, node), meanings);
  if (!node->is_reduction()) return nullptr;
  for (const auto rewrite : {sort_once, tally_once, multiply_matrices}) {
    if (const Ref replacement = rewrite(*this, node, times)) return substitute(graph, replacement, meanings);
  }
  const Ref hoisted = hoist(node, times);
  return hoisted == nullptr ? nullptr : substitute(graph, hoisted, meanings);
}

/// Computes a reduction once for each value of the variables that it really depends on. It always holds.
Ref Planner::hoist(Ref node, double times) {
  const Space space{node->free};
  const Reduction over = Reduction::of(node);
  const double length = typical_length(over);
  constexpr size_t piece = size_t{1} << 15;
  const bool too_few_to_share = space.volume() < static_cast<double>(4 * thread_count()) && length > 2 * piece &&
                                space.volume() * length / piece < largest_table;

  if (too_few_to_share && node->op == Op::reduce && over.has_constant_ends()) {
    const size_t pieces = (static_cast<size_t>(length) + piece - 1) / piece;
    Space partial = space;
    const Ref which = partial.variables.emplace_back(graph.counter("", pieces));
    const Ref start = graph.add(over.first, graph.multiply(which, graph.size(piece)));
    const Ref body = plan(over.body, space.volume() * length);
    const Ref part = graph.reduce(
        node->builtin->name,
        {over.variable, start, graph.min(graph.add(start, graph.size(piece)), over.end), body, over.guard});
    const Ref parts = look_up(fill_table(partial, part), partial.position(graph));
    return look_up(fill_table(space, graph.reduce(node->builtin->name,
                                                  {which, graph.integer(0), graph.size(pieces), parts, over.guard})),
                   space.position(graph));
  }
  if (2 * space.volume() > times || space.volume() > largest_table) return nullptr;
  return look_up(fill_table(space, plan_arguments(node, space.volume())), space.position(graph));
}

}  // namespace clrun
