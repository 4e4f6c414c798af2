#include "check/compare/first_pass.hpp"

#include <algorithm>
#include <numeric>

#include "check/compare/floors.hpp"
#include "core/base/parallel.hpp"
#include "core/data/poison.hpp"
#include "core/platform/compiler.hpp"

namespace clrun {
namespace {

constexpr size_t batch_bytes = size_t{16} << 20;

// The outputs of the first pass. Those that all lanes share come first, then a group for each lane.
enum SharedOutput : size_t { is_compared, all_pass, largest_error, target_index, target_leaf, shared_outputs };
enum LaneOutput : size_t { lane_passes, lane_loaded, lane_got, lane_want, lane_outputs };

/// Reals that are not negative order as their cells do.
CLRUN_VECTORISED Cell largest_of(const Cell* cells, size_t count) {
  Cell largest = 0;
  for (size_t i = 0; i < count; ++i) largest = std::max(largest, cells[i]);
  return largest;
}

CLRUN_VECTORISED size_t total_of(const Cell* truths, size_t count) {
  return static_cast<size_t>(std::accumulate(truths, truths + count, Cell{0}));
}

Interpreter compile_sieve(const PreparedCheck& subject) {
  const std::vector<Floor> floors = floors_for(subject);
  precompute_sides(subject, floors);
  Graph& graph = subject.evaluator.graph;
  const Claim& claim = subject.claim;
  Refs outputs(shared_outputs, graph.integer(0));
  Ref passes = graph.integer(1);
  Ref error = nullptr;
  for (size_t lane = 0; lane < claim.left.size(); ++lane) {
    const Sides& sides = subject.reference.lanes[lane];
    const StatedTolerance& tolerance = subject.tolerances[lane];
    const Ref loaded = claim.left[lane].node;
    Ref close = tolerance.is_stated() ? tolerance.is_met(graph, sides)
                                      : is_plainly_right(graph, sides, subject.reference.least_tolerances[lane]);
    if (const auto [amount, at_most] = floors[lane]; amount != nullptr) {
      const Ref floor = graph.apply("$min_or_nan", {amount, graph.real(at_most)});
      close = graph.either(close, graph.apply("$close", {sides.got, sides.want, floor}));
    }
    outputs.insert(outputs.end(), {close, loaded, sides.got, sides.want});
    passes = graph.both(passes, close);
    error = error == nullptr ? error_of(graph, sides) : graph.max(error, error_of(graph, sides));
    if (claim.poison() == nullptr) continue;
    // Poison that is a NaN fails the test by itself.
    const Cell poison = claim.poison()->cell(static_cast<size_t>(loaded->leaf()->range.low));
    if (!loaded->real || !std::isnan(real_of(poison)))
      passes = graph.both(passes, graph.apply("!=", {loaded, graph.constant(poison, loaded->real)}));
  }
  outputs[is_compared] = claim.where;
  outputs[all_pass] = graph.select(claim.where, passes, graph.integer(1));
  outputs[largest_error] = graph.select(claim.where, error, graph.real(0));
  if (claim.target)
    std::tie(outputs[target_index], outputs[target_leaf]) = std::tie(claim.target->index, claim.target->leaf);
  return subject.evaluator.compile(claim.space, outputs, Faults::stop);
}

void merge_into(std::vector<ValuePair>& all, const std::vector<ValuePair>& more) {
  const auto middle = all.insert(all.end(), more.begin(), more.end());
  std::ranges::inplace_merge(all, middle, {}, &ValuePair::value);
}

}  // namespace

void precompute_sides(const PreparedCheck& subject, const std::vector<Floor>& floors) {
  Refs nodes;
  for (size_t lane = 0; lane < subject.lanes(); ++lane) {
    nodes.push_back(subject.reference.lanes[lane].want);
    if (!subject.claim.target) nodes.push_back(subject.reference.lanes[lane].got);
    if (floors[lane].amount != nullptr) nodes.push_back(floors[lane].amount);
  }
  subject.evaluator.precompute(subject.claim.space, nodes, Faults::stop);
}

FirstPass::FirstPass(const PreparedCheck& subject) : claim_(subject.claim), interpreter_(compile_sieve(subject)) {}

size_t FirstPass::batch() const {
  // The pairs of a batch take memory too.
  const size_t element = claim_.streams ? claim_.target->contents->layout.type().size() : 0;
  return std::max<size_t>(1, batch_bytes / std::max(element, 4 * claim_.left.size()));
}

FirstPassResult FirstPass::run(size_t first, size_t count) {
  struct alignas(64) OfThread : FirstPassResult {};  // Each has a cache line of its own.
  std::vector<OfThread> parts(thread_count());
  if (claim_.streams) claim_.target->contents->focus(first, count);
  interpreter_.run(first, first + count, [&](const Block& block) {
    FirstPassResult& found = parts[block.thread];
    found.compared +=
        claim_.left.size() * (claim_.where->is_integer(1) ? block.count : total_of(block[is_compared], block.count));
    found.largest_error = std::max(found.largest_error, real_of(largest_of(block[largest_error], block.count)));
    if (total_of(block[all_pass], block.count) < block.count) look_closer(block, found);
  });

  FirstPassResult all;
  for (const FirstPassResult& part : parts) {
    all.compared += part.compared;
    all.largest_error = std::max(all.largest_error, part.largest_error);
    // Each thread takes its blocks in order.
    merge_into(all.pairs, part.pairs);
    merge_into(all.unwritten, part.unwritten);
  }
  return all;
}

void FirstPass::look_closer(const Block& block, FirstPassResult& found) const {
  const size_t lanes = claim_.left.size();
  std::vector<const Cell*> outputs;
  while (outputs.size() < shared_outputs + lanes * lane_outputs) outputs.push_back(block[outputs.size()]);
  Poison* poison = claim_.poison();
  for (size_t i = 0; i < block.count; ++i) {
    for (size_t lane = 0; lane < lanes && outputs[all_pass][i] == 0; ++lane) {
      const auto output = [&](LaneOutput which) { return outputs[shared_outputs + lane * lane_outputs + which][i]; };
      const ValuePair pair{block.position(i) * lanes + lane, output(lane_got), output(lane_want)};
      const size_t leaf = static_cast<size_t>(outputs[target_leaf][i]) + lane;
      if (poison != nullptr && output(lane_loaded) == poison->cell(leaf) &&
          poison->confirm(static_cast<size_t>(outputs[target_index][i]), leaf)) {
        found.unwritten.push_back(pair);
      } else if (output(lane_passes) == 0) {
        found.pairs.push_back(pair);
      }
    }
  }
}

}  // namespace clrun
