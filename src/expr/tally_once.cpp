#include <algorithm>

#include "expr/planner.hpp"

namespace clrun {
namespace {

/// A sum whose terms each count for the bins from `low` to `high`, which they give without knowing the bin.
struct Tally {
  Ref bin = nullptr;
  Ref low = nullptr;
  Ref high = nullptr;
  Ref weight = nullptr;
};

class Matcher {
 public:
  Matcher(Graph& graph, Ref variable) : graph_(graph), variable_(variable) {}

  std::optional<Tally> match(Ref body) {
    for (const Ref factor : operands_of(body, Role::multiply)) {
      if (!add_factor(factor)) return std::nullopt;
    }
    if (tally_.bin == nullptr) return std::nullopt;
    tally_.weight = graph_.constant(body->real ? cell_of(1) : 1, body->real);
    for (const Ref weight : weights_)
      tally_.weight = graph_.multiply(tally_.weight, body->real ? graph_.to_real(weight) : weight);
    return tally_;
  }

 private:
  [[nodiscard]] bool is_of_term(Ref node) const { return node->free.empty() || node->free == Refs{variable_}; }

  bool add_factor(Ref factor) {
    if (is_of_term(factor)) {
      weights_.push_back(factor);
      return true;
    }
    if (factor->is(Role::to_real)) return factor->args[0]->is_truth() && add_factor(factor->args[0]);
    if (factor->is(Role::select) && factor->args[2]->is_constant() && factor->args[2]->value == 0)
      return add_factor(factor->args[0]) && add_factor(factor->args[1]);
    if (factor->is(Role::bit_and) && factor->args[0]->is_truth() && factor->args[1]->is_truth())
      return add_factor(factor->args[0]) && add_factor(factor->args[1]);
    return (factor->is(Role::equal) || factor->is(Role::less) || factor->is(Role::less_equal)) &&
           add_comparison(factor);
  }

  bool add_comparison(Ref comparison) {
    const bool key_first = is_of_term(comparison->args[0]);
    const Ref key = comparison->args[key_first ? 0 : 1];
    Ref bin = comparison->args[key_first ? 1 : 0];
    if (bin->is(Role::to_real)) bin = bin->args[0];
    if (!is_of_term(key) || bin->real || bin->depends_on(variable_) || (tally_.bin != nullptr && tally_.bin != bin))
      return false;
    if (bin->range.size() > Planner::largest_table) return false;
    if (tally_.bin == nullptr) tally_ = {bin, graph_.integer(bin->range.low), graph_.integer(bin->range.high), nullptr};

    const Interval reach{bin->range.low - 1, bin->range.high + 1};
    const auto whole = [&](std::string_view rounding) {
      return graph_.clamp(key->real ? graph_.apply("$truncate", {graph_.apply(rounding, {key})}) : key, reach);
    };
    const Ref one = graph_.integer(1);
    const bool strict = comparison->is(Role::less);
    if (key_first || comparison->is(Role::equal))
      tally_.low = graph_.max(tally_.low, strict ? graph_.add(whole("floor"), one) : whole("ceil"));
    if (!key_first || comparison->is(Role::equal))
      tally_.high = graph_.min(tally_.high, strict ? graph_.subtract(whole("ceil"), one) : whole("floor"));
    if (key->real) weights_.push_back(graph_.equal(key, key));
    return true;
  }

  Graph& graph_;
  Ref variable_;
  Tally tally_;
  Refs weights_;
};

}  // namespace

Ref tally_once(Planner& planner, Ref node, double times) {
  const Reduction over = Reduction::of(node);
  const Space terms{{over.variable}};
  if (!node->is_sum() || !over.first->is_constant() || !over.end->is_constant() || times < 4 ||
      terms.volume() > Planner::largest_table)
    return nullptr;
  Graph& graph = planner.graph;
  const std::optional<Tally> tally = Matcher(graph, over.variable).match(over.body);
  if (!tally || tally->bin->range.size() > times * terms.volume()) return nullptr;

  const Ref first_bin = graph.integer(tally->bin->range.low);
  const Array lows = planner.tabulate(terms, graph.subtract(tally->low, first_bin));
  const Array highs = planner.tabulate(terms, graph.subtract(tally->high, first_bin));
  const Array weights = planner.tabulate(terms, tally->weight);
  const auto count = static_cast<size_t>(tally->bin->range.size());
  const Array table = make_table(count + 1, node->real);
  Cell* bins = cells_of(table);
  auto* steps = reinterpret_cast<uint64_t*>(bins);

  // Integers are exact, so a run of bins takes a step up and a step down, which are added up at the end.
  for (size_t term = 0; term < terms.size(); ++term) {
    const Cell low = cells_of(lows)[term];
    const Cell high = cells_of(highs)[term];
    const Cell weight = cells_of(weights)[term];
    for (Cell bin = low; node->real && bin <= high; ++bin) bins[bin] = cell_of(real_of(bins[bin]) + real_of(weight));
    if (node->real || low > high) continue;
    steps[low] += static_cast<uint64_t>(weight);
    steps[high + 1] -= static_cast<uint64_t>(weight);
  }
  for (size_t bin = 1; !node->real && bin < count; ++bin) steps[bin] += steps[bin - 1];
  return planner.look_up(table, graph.subtract(planner.plan(tally->bin, times), first_bin));
}

}  // namespace clrun
