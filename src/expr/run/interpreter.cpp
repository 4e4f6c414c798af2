#include "expr/run/interpreter.hpp"

#include <algorithm>
#include <atomic>
#include <map>
#include <numeric>

#include "core/base/parallel.hpp"

namespace clrun {
namespace {

/// Rows at least this long get blocks of their own, in which the other indices are constants.
constexpr size_t long_row = 64;

/// How often a node is evaluated if the outputs are, `times` times in all.
double evaluations_of(Ref node, const Space& space, double times) {
  double count = times;
  for (const Ref variable : node->free) {
    if (std::ranges::count(space.variables, variable) == 0) count *= variable->range.size();
  }
  return count;
}

/// Replaces loads by the recipes of their contents, where each element is read about once: making it again is then
/// cheaper than keeping it.
Refs regenerated(Graph& graph, const Refs& outputs, const Space& space, double times) {
  constexpr size_t smallest_not_kept = size_t{1} << 16;
  const Refs nodes = nodes_under(outputs);
  std::map<Contents*, double> reads;
  for (const Ref node : nodes) {
    if (node->op == Op::load)
      reads[node->contents.get()] += node->leaf()->is_constant() ? evaluations_of(node, space, times) : INFINITY;
  }
  Replacements done;
  for (const Ref node : nodes) {
    Contents* contents = node->contents.get();
    if (node->op != Op::load || node->has_guard() || contents->all_in_view() ||
        contents->layout.count() < smallest_not_kept)
      continue;
    if (reads[contents] > 1.5 * static_cast<double>(contents->layout.values())) continue;
    const Ref index = substitute(graph, node->index(), done);
    if (const Ref recipe = contents->recipe(graph, index, static_cast<size_t>(node->leaf()->value)))
      done[node] = recipe;
  }
  Refs result;
  for (const Ref output : outputs) result.push_back(substitute(graph, output, done));
  return result;
}

}  // namespace

Interpreter::Interpreter(Graph& graph, Space space, const Refs& outputs, const RunRules& rules, double times)
    : space_(std::move(space)), shape_(space_.shape()), rules_(rules), frames_(thread_count()) {
  const Refs final_outputs = regenerated(graph, outputs, space_, times);
  for (const Ref node : nodes_under(final_outputs)) {
    if (node->contents && (node->value & streamed) == 0) node->contents->all();
  }
  // As an input, the flat index stays a line even in a block that spans several rows.
  Refs inputs = space_.variables;
  const Ref position = space_.position(graph);
  takes_position_ = position->op == Op::apply;
  if (takes_position_) inputs.push_back(position);
  routine_ = std::make_unique<const Routine>(schedule(inputs, final_outputs));
}

std::pair<size_t, size_t> Interpreter::resolution(size_t total) const {
  constexpr double operations_per_task = 1 << 18;
  const auto worthwhile = static_cast<size_t>(std::ceil(operations_per_task / (routine_->cost + 1)));
  const size_t fair_share = (total + 4 * thread_count() - 1) / (4 * thread_count());
  const size_t block = std::clamp<size_t>(std::max(worthwhile, fair_share), 1, block_size);
  return {block, (worthwhile + block - 1) / block * block};
}

void Interpreter::run(size_t first, size_t end, const Visitor& visit) {
  const auto sizes = resolution(end - first);
  const size_t row = shape_.empty() ? 1 : shape_.back();
  // Threads that share a huge page wait for each other while it is first touched, so large runs get large tasks.
  const size_t task = std::max(sizes.second, std::min<size_t>(size_t{1} << 19, (end - first) / (4 * thread_count())) /
                                                 sizes.first * sizes.first);
  Pace pace(rules_.announce, end - first);
  parallel_for((end - first + task - 1) / task, [&](size_t index, size_t thread) {
    const size_t stop = std::min(end, first + (index + 1) * task);
    for (size_t start = first + index * task, count = 0; start < stop; start += count) {
      count = std::min({sizes.first, stop - start, row >= long_row ? row - start % row : block_size});
      run_block(thread, start, count, nullptr, visit);
      if (thread == 0) pace.count(count);
    }
  });
}

std::vector<Cell> Interpreter::values_at(std::span<const size_t> positions) {
  invariant(std::ranges::is_sorted(positions), "positions are in rising order");
  const size_t outputs = routine_->outputs.size();
  std::vector<Cell> values(positions.size() * outputs);
  const Visitor keep = [&](const Block& block) {
    const auto first = static_cast<size_t>(std::ranges::lower_bound(positions, block.position(0)) - positions.begin());
    const size_t last_position = block.position(block.count - 1);
    for (size_t output = 0; output < outputs; ++output) {
      const Cell* cells = block[output];
      for (size_t at = first; at < positions.size() && positions[at] <= last_position; ++at)
        values[at * outputs + output] = cells[block.positions == nullptr ? positions[at] - block.first : at - first];
    }
  };
  // Consecutive positions run so much faster that picking pays only for a few.
  if (!positions.empty() && positions.back() - positions.front() < 4 * positions.size()) {
    run(positions.front(), positions.back() + 1, keep);
    return values;
  }
  const size_t block = resolution(positions.size()).first;
  parallel_for((positions.size() + block - 1) / block, [&](size_t index, size_t thread) {
    const size_t first = index * block;
    run_block(thread, positions[first], std::min(block, positions.size() - first), &positions[first], keep);
  });
  return values;
}

bool Interpreter::total_exceeds(Cell limit) {
  std::atomic<Cell> total = 0;
  for (size_t first = 0, piece = 1 << 14; first < space_.size() && total <= limit; first += piece, piece *= 2) {
    run(first, std::min(first + piece, space_.size()),
        [&](const Block& block) { total += std::accumulate(block[0], block[0] + block.count, Cell{0}); });
  }
  return total > limit;
}

void Interpreter::run_block(size_t thread, size_t first, size_t count, const size_t* positions, const Visitor& visit) {
  if (!frames_[thread]) frames_[thread] = std::make_unique<Frame>(*routine_, rules_);
  Frame& frame = *frames_[thread];
  const Block block{count, thread, first, positions, frame};
  const bool in_one_row = positions == nullptr && (shape_.empty() || first % shape_.back() + count <= shape_.back());

  size_t stride = 1;
  for (size_t axis = shape_.size(); axis-- > 0; stride *= shape_[axis]) {
    const auto coordinate = [&](size_t position) {
      return space_.variables[axis]->range.low + static_cast<Cell>(position / stride % shape_[axis]);
    };
    if (in_one_row) {
      frame.input(axis).set({coordinate(first), axis + 1 == shape_.size() ? 1 : 0});
      continue;
    }
    Cell* values = frame.input(axis).overwrite();
    for (size_t lane = 0; lane < count; ++lane) values[lane] = coordinate(block.position(lane));
  }
  if (takes_position_ && positions == nullptr) frame.input(shape_.size()).set({static_cast<Cell>(first), 1});
  if (takes_position_ && positions != nullptr) std::copy_n(positions, count, frame.input(shape_.size()).overwrite());

  try {
    frame.run(count);
  } catch (Fault& fault) {
    for (size_t axis = shape_.size(); axis-- > 0;)
      fault.add_variable(space_.variables[axis], frame.input(axis).at(fault.lane));
    throw fault.error();
  }
  visit(block);
}

}  // namespace clrun
