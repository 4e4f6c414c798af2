#include "expr/audit.hpp"

#include <algorithm>
#include <set>

#include "core/base/hash.hpp"
#include "expr/evaluator.hpp"
#include "expr/run/routine.hpp"

namespace clrun {
namespace {

constexpr size_t smallest_sample = 24;
constexpr size_t largest_sample = 2048;
constexpr double work_of_a_sample = 1 << 22;
/// Far more than another order of adding or another math library makes, and far less than a float's rounding.
constexpr double last_bits = 0x1p-30;
/// The same for a value that is small because its terms cancel, as a part of their size.
constexpr double cancelled_bits = 0x1p-44;
/// The errors of a noisy run follow from the bits of its values, so a last bit now and then draws another error.
constexpr double other_noise = 0x1p-20;

std::vector<size_t> sample_of(const Space& space, size_t count, uint64_t seed) {
  const size_t size = space.size();
  std::set<size_t> picks{0, size - 1};
  for (size_t i = 0; i < std::min(count, size); ++i) picks.insert(count >= size ? i : mix(seed, i) % size);
  size_t stride = size;
  for (const size_t extent : space.shape()) {
    stride /= extent;
    const size_t any = mix(~seed, stride) % size;
    const size_t at_first = any - any / stride % extent * stride;
    picks.insert({at_first, at_first + (extent - 1) * stride});
  }
  return {picks.begin(), picks.end()};
}

/// How large a value would be if nothing in its last operations cancelled.
Ref magnitude_of(Graph& graph, Ref node, int depth = 0) {
  const auto of = [&](Ref operand) { return magnitude_of(graph, operand, depth + 1); };
  constexpr int last_operations = 8;
  if (depth > last_operations) return graph.abs(node);
  if (node->is(Role::min) || node->is(Role::max)) return graph.max(of(node->left()), of(node->right()));
  if (node->is(Role::add) || node->is(Role::subtract) || node->is(Role::distance))
    return graph.add(of(node->left()), of(node->right()));
  if (node->is(Role::multiply)) return graph.multiply(of(node->left()), of(node->right()));
  if (node->is(Role::divide)) return graph.apply("/", {of(node->left()), graph.abs(node->right())});
  if (node->is(Role::negate) || node->is(Role::abs) || node->is(Role::to_double)) return of(node->operand());
  if (!node->is_sum()) return graph.abs(node);
  Reduction over = Reduction::of(node);
  over.body = of(over.body);
  return graph.rebuild(node, over);
}

/// One value of a store at one position, on both sides.
struct Pair {
  size_t position;
  Number host, device;
};

double median_size_of(const std::vector<Pair>& pairs) {
  std::vector<double> sizes{0};
  for (const Pair& pair : pairs) {
    if (std::isfinite(pair.host.as_real())) sizes.push_back(std::fabs(pair.host.as_real()));
  }
  std::ranges::sort(sizes);
  return sizes[sizes.size() / 2];
}

void compare(Graph& graph, const Space& space, Ref node, const std::vector<Pair>& pairs) {
  const bool is_noisy = std::ranges::any_of(nodes_under({node}), [](Ref part) { return part->traits().errs_by_bits; });
  const double typical = median_size_of(pairs);
  size_t excused = is_noisy ? pairs.size() / 2 : 0;
  for (const Pair& pair : pairs) {
    const double host = pair.host.as_real();
    const auto agrees_within = [&](double size) { return agree(host, pair.device.as_real(), size); };
    if (node->real ? agrees_within(is_noisy ? std::max(typical, std::fabs(host)) * other_noise / last_bits : typical)
                   : pair.host.cell == pair.device.cell)
      continue;
    if (node->real && !is_noisy) {
      const Cell magnitude = Evaluator(graph).values_at(space, {magnitude_of(graph, node)}, {&pair.position, 1})[0];
      if (std::isfinite(real_of(magnitude)) && agrees_within(real_of(magnitude) * cancelled_bits / last_bits)) continue;
    }
    if (excused-- == 0)
      throw Disagreement(fmt::format("it got {} where the host gets {}", pair.device.text(), pair.host.text()));
  }
}

}  // namespace

double audit_size(const Space& space) {
  return std::min(space.volume(), static_cast<double>(smallest_sample + 2 * (1 + space.variables.size())));
}

bool agree(double a, double b, double typical) {
  if (!std::isfinite(a) || !std::isfinite(b)) return a == b || (std::isnan(a) && std::isnan(b));
  return std::fabs(a - b) <= last_bits * std::max(typical, std::fabs(a));
}

void audit(Graph& graph, const Store& store, const Array& table, uint64_t seed) {
  const Refs nodes = store.nodes();
  const auto affordable = static_cast<size_t>(work_of_a_sample / (schedule(store.space.variables, nodes).cost + 1));
  const std::vector<size_t> positions =
      sample_of(store.space, std::clamp(affordable, smallest_sample, largest_sample), seed);
  const std::vector<Cell> cells = Evaluator(graph).values_at(store.space, nodes, positions);
  for (size_t value = 0; value < store.values.size(); ++value) {
    std::vector<Pair> pairs;
    for (size_t i = 0; i < positions.size(); ++i) {
      const Cell* row = &cells[i * nodes.size()];
      if (row[Store::where_at] == 0) continue;
      const Number stored = table.read(static_cast<size_t>(row[Store::index_at]) * table.layout.type().leaves().size() +
                                       static_cast<size_t>(row[Store::leaf_at]) + value);
      const Cell host = row[Store::values_from + value];
      pairs.push_back({positions[i], {stored.type, is_float(stored.type) ? host : wrap(host, stored.type)}, stored});
    }
    compare(graph, store.space, store.values[value], pairs);
  }
}

}  // namespace clrun
