#include "check/comparison.hpp"

#include <algorithm>
#include <numeric>

#include "base/hash.hpp"
#include "base/parallel.hpp"
#include "base/vectorised.hpp"
#include "data/poison.hpp"

namespace clrun {
namespace {

/// The most of a target that is in host memory at once.
constexpr size_t batch_bytes = size_t{16} << 20;

// The outputs of the two programs. Those that all lanes share come first, then a group for each lane.
enum ScreenOutput : size_t { screen_where, screen_passes, screen_error };
enum JudgeOutput : size_t { judge_index, judge_leaf, judge_shared };
enum LaneOutput : size_t { lane_passes, lane_counts, lane_got, lane_want, lane_low, lane_high, lane_outputs };

size_t output_of(size_t lane, LaneOutput which) { return judge_shared + lane * lane_outputs + which; }

/// Reals that are not negative order as their cells do.
CLRUN_VECTORISED Cell largest_of(const Cell* cells, size_t count) {
  Cell largest = 0;
  for (size_t i = 0; i < count; ++i) largest = std::max(largest, cells[i]);
  return largest;
}

CLRUN_VECTORISED size_t total_of(const Cell* truths, size_t count) {
  return static_cast<size_t>(std::accumulate(truths, truths + count, Cell{0}));
}

void note_distance(double got, double want, Scalar type, Findings& findings) {
  if (findings.largest_ulps > Comparison::near_ulps) return;
  const bool finite = std::isfinite(got) && std::isfinite(want) && is_float(type);
  findings.largest_ulps =
      std::max(findings.largest_ulps,
               finite ? std::fabs(static_cast<double>(Wide{ordinal(got, type)} - ordinal(want, type))) : INFINITY);
  findings.largest_relative = std::max(findings.largest_relative, std::fabs((got - want) / want));
}

}  // namespace

void Findings::add(const Findings& other) {
  compared += other.compared;
  wrong += other.wrong;
  unwritten += other.unwritten;
  largest_error = std::max(largest_error, other.largest_error);
  largest_ulps = std::max(largest_ulps, other.largest_ulps);
  largest_relative = std::max(largest_relative, other.largest_relative);
  fingerprint += other.fingerprint;
}

Comparison::Comparison(Planner& planner, const Claim& claim, const Tolerance& tolerance)
    : planner_(planner),
      claim_(claim),
      derived_(!tolerance.is_stated()),
      bounds_(planner.graph, precision_of(claim)),
      wrong_(claim.space.size() * claim.left.size()) {
  for (size_t lane = 0; lane < claim.left.size(); ++lane) lanes_.emplace_back(planner.graph, claim, lane, tolerance);
}

/// The program that sees every position. It meets the faults, and passes most values without their bounds.
Program Comparison::compile_screen() {
  Graph& graph = planner_.graph;
  Ref passes = graph.integer(1);
  Ref error = nullptr;
  for (size_t lane = 0; lane < lanes_.size(); ++lane) {
    Acceptance& acceptance = lanes_[lane];
    passes = graph.both(passes, acceptance.surely_passes(bounds_));
    error = error == nullptr ? acceptance.error() : graph.max(error, acceptance.error());
    if (!claim_.target || !claim_.target->contents->poison) continue;
    // Poison that is a NaN fails the test by itself.
    const Ref loaded = claim_.left[lane].node;
    const Cell poison = claim_.target->contents->poison->cell(static_cast<size_t>(loaded->args[1]->range.low));
    if (!loaded->real || !std::isnan(real_of(poison)))
      passes = graph.both(passes, graph.apply("!=", {loaded, graph.constant(poison, loaded->real)}));
  }
  return planner_.compile(claim_.space,
                          {claim_.where, graph.select(claim_.where, passes, graph.integer(1)),
                           graph.select(claim_.where, error, graph.real(0))},
                          Faults::stop);
}

/// The program that decides the positions which the screen left in doubt. It is made only if there are any.
Program& Comparison::judge() {
  if (judge_) return *judge_;
  Graph& graph = planner_.graph;
  Refs outputs{claim_.target ? claim_.target->index : graph.integer(0),
               claim_.target ? claim_.target->leaf : graph.integer(0)};
  const Ref counts = bounds_.range(claim_.where).low;
  for (Acceptance& lane : lanes_) {
    const Range allowed = lane.allowed(bounds_);
    outputs.insert(outputs.end(), {lane.passes(bounds_), counts, lane.got, lane.want,
                                   graph.to_real(allowed.low, lane.type), graph.to_real(allowed.high, lane.type)});
  }
  return judge_.emplace(planner_.compile(claim_.space, outputs, Faults::ignore));
}

void Comparison::focus(size_t first, size_t count) const {
  if (claim_.streams) claim_.target->contents->focus(first, count);
}

Findings Comparison::run(uint64_t enough) {
  Program screen = compile_screen();
  const size_t size = claim_.space.size();
  const size_t batch =
      std::max<size_t>(1, batch_bytes / (claim_.streams ? claim_.target->contents->layout.type().size() : 4));
  const Pages doubt_pages(std::min(batch, size));
  Findings total;
  for (size_t first = 0; first < size && total.wrong <= enough; first += batch) {
    const std::span doubts(reinterpret_cast<uint8_t*>(doubt_pages.data()), std::min(batch, size - first));
    std::vector<Findings> findings(thread_count());
    std::vector<size_t> doubtful(thread_count());
    focus(first, doubts.size());
    screen.run(first, first + doubts.size(), [&](const Block& block) {
      screen_block(block, doubts.subspan(block.first - first, block.count), findings[block.thread],
                   doubtful[block.thread]);
    });
    if (const size_t count = std::accumulate(doubtful.begin(), doubtful.end(), size_t{0}); count > 0) {
      judge_doubts(first, doubts, count, findings);
      std::ranges::fill(doubts, 0);
    }
    for (const Findings& part : findings) total.add(part);
  }
  return total;
}

void Comparison::screen_block(const Block& block, std::span<uint8_t> doubts, Findings& findings,
                              size_t& doubtful) const {
  findings.compared +=
      lanes_.size() * (claim_.where->is_integer(1) ? block.count : total_of(block[screen_where], block.count));
  findings.largest_error = std::max(findings.largest_error, real_of(largest_of(block[screen_error], block.count)));
  const Cell* passes = block[screen_passes];
  const size_t failing = block.count - total_of(passes, block.count);
  if (failing == 0) return;
  doubtful += failing;
  std::transform(passes, passes + block.count, doubts.begin(), [](Cell passed) { return passed == 0 ? 1 : 0; });
}

void Comparison::judge_doubts(size_t first, std::span<const uint8_t> doubts, size_t doubtful,
                              std::vector<Findings>& findings) {
  const Program::Visitor visit = [&](const Block& block) { judge_block(block, findings[block.thread]); };
  // Consecutive positions run so much faster that picking pays only for a few.
  if (doubtful > doubts.size() / 8) return judge().run(first, first + doubts.size(), visit);
  std::vector<size_t> positions;
  for (auto at = doubts.begin(); (at = std::find(at, doubts.end(), 1)) != doubts.end(); ++at)
    positions.push_back(first + static_cast<size_t>(at - doubts.begin()));
  judge().run(positions, visit);
}

bool Comparison::holds_poison(Cell got, Cell index, Cell leaf) const {
  Poison* poison = claim_.target ? claim_.target->contents->poison.get() : nullptr;
  return poison != nullptr && got == poison->cell(static_cast<size_t>(leaf)) &&
         poison->confirm(static_cast<size_t>(index), static_cast<size_t>(leaf));
}

void Comparison::judge_block(const Block& block, Findings& findings) {
  const Cell* indices = block[judge_index];
  const Cell* leaves = block[judge_leaf];
  for (size_t lane = 0; lane < lanes_.size(); ++lane) {
    const Acceptance& acceptance = lanes_[lane];
    const Cell* passes = block[output_of(lane, lane_passes)];
    const Cell* counts = block[output_of(lane, lane_counts)];
    const Cell* got = block[output_of(lane, lane_got)];
    const Cell* want = block[output_of(lane, lane_want)];
    const bool converted = acceptance.got != claim_.left[lane].node;
    for (size_t i = 0; i < block.count; ++i) {
      if (counts[i] == 0) continue;
      const bool unwritten = holds_poison(converted ? static_cast<Cell>(real_of(got[i])) : got[i], indices[i],
                                          leaves[i] + static_cast<Cell>(lane));
      if (passes[i] != 0 && !unwritten) continue;
      const size_t value = block.position(i) * lanes_.size() + lane;
      wrong_.set(value);
      ++findings.wrong;
      findings.unwritten += unwritten ? 1 : 0;
      findings.fingerprint += unwritten ? value : mix(value, static_cast<uint64_t>(got[i]));
      note_distance(real_of(got[i]), real_of(want[i]), acceptance.type, findings);
    }
  }
}

Sample Comparison::sample(size_t value) {
  const size_t position = value / lanes_.size();
  const Acceptance& acceptance = lanes_[value % lanes_.size()];
  const Scalar type = acceptance.got->real && !is_float(acceptance.type) ? Scalar::f64 : acceptance.type;
  Sample sample{};
  Program& program = judge();
  focus(position, 1);
  program.run(position, position + 1, [&](const Block& block) {
    const auto output = [&](LaneOutput which) { return block[output_of(value % lanes_.size(), which)][0]; };
    sample = {{type, output(lane_got)},
              {type, output(lane_want)},
              real_of(output(lane_low)),
              real_of(output(lane_high)),
              output(lane_passes) != 0};
  });
  return sample;
}

bool Comparison::is_unwritten(size_t value) {
  if (!claim_.target) return false;
  const Ref loaded = claim_.left[value % lanes_.size()].node;
  const std::vector<Cell> cells = evaluate_at(value / lanes_.size(), {loaded, loaded->args[0], loaded->args[1]});
  return holds_poison(cells[0], cells[1], cells[2]);
}

bool Comparison::passes_at_worst(size_t value) {
  Bounds worst(planner_.graph, precision_of(claim_), true);
  return evaluate_at(value / lanes_.size(), {lanes_[value % lanes_.size()].passes(worst)})[0] != 0;
}

std::vector<Cell> Comparison::evaluate_at(size_t position, const Refs& nodes) {
  std::vector<Cell> cells;
  Program program = planner_.compile(claim_.space, nodes, Faults::ignore);
  focus(position, 1);
  program.run(position, position + 1, [&](const Block& block) {
    for (size_t i = 0; i < nodes.size(); ++i) cells.push_back(block[i][0]);
  });
  return cells;
}

}  // namespace clrun
