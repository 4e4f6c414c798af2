#include "check/wide/values.hpp"

#include <algorithm>
#include <utility>

#include "check/compare/value_pair.hpp"
#include "core/base/parallel.hpp"

namespace clrun::wide {
namespace {

constexpr size_t most_kept = size_t{1} << 18;

/// For each lane, what is got and what is wanted.
Refs real_sides(const PreparedCheck& subject, bool with_wants = true) {
  Graph& graph = subject.graph();
  Refs nodes;
  for (const Sides& sides : subject.reference.lanes)
    nodes.insert(nodes.end(), {graph.to_real(sides.got, sides.type),
                               with_wants ? graph.to_real(sides.want, sides.want_type) : graph.real(0)});
  return nodes;
}

/// A target that is read in pieces is not fetched whole for the sake of a few values.
std::vector<Cell> cells_at(const PreparedCheck& subject, Refs sides, const std::vector<size_t>& positions) {
  constexpr size_t elements_worth_a_fetch = 1 << 14;
  const Claim& claim = subject.claim;
  if (!claim.streams || positions.size() * elements_worth_a_fetch > claim.space.size()) {
    if (claim.streams) claim.target->contents->all();
    return subject.evaluator.values_at(claim.space, sides, positions);
  }
  Refs gots;
  for (size_t i = 0; i < sides.size(); i += 2) gots.push_back(std::exchange(sides[i], subject.graph().real(0)));
  std::vector<Cell> cells = subject.evaluator.values_at(claim.space, sides, positions);
  for (size_t row = 0; row < positions.size(); ++row) {
    claim.target->contents->focus(positions[row], 1);
    const std::vector<Cell> got = subject.evaluator.values_at(claim.space, gots, {&positions[row], 1});
    for (size_t lane = 0; lane < gots.size(); ++lane) cells[row * sides.size() + 2 * lane] = got[lane];
  }
  return cells;
}

Values evaluate_at(const PreparedCheck& subject, const std::vector<size_t>& numbers, bool with_wants) {
  const size_t lanes = subject.lanes();
  Rows rows;
  for (const size_t number : numbers) rows.add(number / lanes);
  const std::vector<Cell> cells = cells_at(subject, real_sides(subject, with_wants), rows.positions);
  Values values;
  for (size_t i = 0; i < numbers.size(); ++i) {
    const Cell* sides = &cells[2 * (rows.of_value[i] * lanes + numbers[i] % lanes)];
    values.push_back({numbers[i], real_of(sides[0]), real_of(sides[1])});
  }
  return values;
}

/// Calls `visit` from many threads, with each compared value that is off at all and the number of the thread.
template <typename Visit>
void for_each_value_off(const PreparedCheck& subject, const Visit& visit) {
  const Claim& claim = subject.claim;
  const size_t lanes = subject.lanes();
  subject.evaluator.precompute(claim.space, subject.reference.wants(), Faults::ignore);
  Refs outputs = real_sides(subject);
  outputs.push_back(claim.where);
  Interpreter interpreter = subject.evaluator.compile(claim.space, outputs, Faults::ignore);
  const auto look_at = [&](const Block& block) {
    const Cell* is_compared = block[2 * lanes];
    for (size_t lane = 0; lane < lanes; ++lane) {
      const Cell* gots = block[2 * lane];
      const Cell* wants = block[2 * lane + 1];
      for (size_t i = 0; i < block.count; ++i) {
        const Value value{block.position(i) * lanes + lane, real_of(gots[i]), real_of(wants[i])};
        if (is_compared[i] != 0 && value.off() != 0) visit(value, block.thread);
      }
    }
  };
  constexpr size_t batch = size_t{1} << 20;
  for (size_t first = 0; first < claim.space.size(); first += batch) {
    const size_t count = std::min(batch, claim.space.size() - first);
    if (claim.streams) claim.target->contents->focus(first, count);
    interpreter.run(first, first + count, look_at);
  }
}

/// What one thread has found. It has a cache line of its own.
struct alignas(64) Worst {
  std::vector<std::pair<double, Value>> values;
  size_t count = 0;

  void prune() {
    if (values.size() <= most_kept) return;
    std::ranges::nth_element(values, values.begin() + most_kept, {},
                             [](const auto& each) { return std::pair(-each.first, each.second.number); });
    values.resize(most_kept);
  }
};

}  // namespace

double Value::difference(double one, double other) {
  if (std::isfinite(one - other)) return one - other;
  return one == other || (std::isnan(one) && std::isnan(other)) ? 0 : INFINITY;
}

Excess values_beyond(const PreparedCheck& subject, const std::function<double(const Value&)>& allowed) {
  Excess excess{Bitmap(subject.claim.space.size() * subject.lanes())};
  std::vector<Worst> parts(thread_count());
  for_each_value_off(subject, [&](const Value& value, size_t thread) {
    const double limit = allowed(value);
    const double used = std::isinf(limit) ? 0 : std::fabs(value.off()) / limit;
    if (used <= 1) return;
    excess.all.set(value.number);
    Worst& found = parts[thread];
    ++found.count;
    found.values.emplace_back(used, value);
    if (found.values.size() > 2 * most_kept) found.prune();
  });

  Worst all;
  for (const Worst& part : parts) {
    all.values.insert(all.values.end(), part.values.begin(), part.values.end());
    all.prune();
    excess.count += part.count;
  }
  for (const auto& [used, value] : all.values) excess.worst.push_back(value);
  std::ranges::sort(excess.worst, {}, &Value::number);
  return excess;
}

std::vector<float> errors_of(const PreparedCheck& subject) {
  std::vector<float> errors(subject.claim.space.size() * subject.lanes());
  for_each_value_off(subject, [&](const Value& value, size_t /*thread*/) {
    errors[value.number] = static_cast<float>(std::fabs(value.off()));
  });
  return errors;
}

Values values_at(const PreparedCheck& subject, const std::vector<size_t>& numbers) {
  return evaluate_at(subject, numbers, true);
}

Values values_again(const PreparedCheck& subject, const Values& values, bool keeps_wants) {
  std::vector<size_t> numbers;
  for (const Value& value : values) numbers.push_back(value.number);
  Values again = evaluate_at(subject, numbers, !keeps_wants);
  for (size_t i = 0; keeps_wants && i < values.size(); ++i) again[i].want = values[i].want;
  return again;
}

std::vector<size_t> some_of(const Bitmap& set, size_t most) {
  const size_t stride = set.count() <= most ? 1 : (set.size() / most) | 1U;
  std::vector<size_t> numbers;
  for (size_t number = set.next(0); number < set.size(); number = set.next(number + stride)) numbers.push_back(number);
  return numbers;
}

}  // namespace clrun::wide
