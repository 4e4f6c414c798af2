// Turns a histogram that asks each bin about every term into one pass that adds each term to its bins:
//
//     sum(k in 0..N, s[k] == b && x[k] > 0 ? log(x[k]) : 0)
//     for k in 0..N: table[s[k]] += x[k] > 0 ? log(x[k]) : 0;  then table[b]
//
// It holds if a term adds exactly 0 to the bins that are not its own. A ?: always does. A product such as
// (s[k] == b) * x[k] does only while x[k] is finite, so that is tested on the data.
#include <algorithm>

#include "expr/plan/rewrites.hpp"

namespace clrun {
namespace {

/// A sum whose terms each count for the bins from `low` to `high`, which they give without knowing the bin.
struct Tally {
  Ref bin = nullptr;
  Ref low = nullptr;
  Ref high = nullptr;
  Ref weight = nullptr;    ///< What a term adds to those bins.
  Ref adds_nan = nullptr;  ///< Whether it would add NaN to the others.
};

class TallyMatcher {
 public:
  TallyMatcher(Graph& graph, Ref variable) : graph_(graph), variable_(variable) { tally_.adds_nan = graph.integer(0); }

  std::optional<Tally> match(Ref body) {
    tally_.weight = weight_of(body);
    return tally_.weight != nullptr && tally_.bin != nullptr ? std::optional(tally_) : std::nullopt;
  }

 private:
  [[nodiscard]] bool is_of_term(Ref node) const { return node->free.empty() || node->free == Refs{variable_}; }

  /// The value of `node` in the term's own bins, if it is 0 in all others. Otherwise null.
  Ref weight_of(Ref node) {
    if (is_of_term(node)) return node;
    if (node->is(Role::equal) || node->is(Role::less) || node->is(Role::less_equal)) return narrow_bins(node);
    const bool chooses = node->is(Role::select) && node->if_false()->is_constant() && node->if_false()->value == 0;
    const bool joins = node->is(Role::bit_and) && std::ranges::all_of(node->args, &Node::is_truth);
    if (!chooses && !joins && !node->is(Role::multiply) && !node->is(Role::to_real) && !node->is(Role::to_double))
      return nullptr;

    Refs weights;
    for (const Ref arg : node->args) {
      if (weights.emplace_back(weight_of(arg)) == nullptr) return nullptr;
    }
    const Ref weight = graph_.rebuild(node, weights);
    if (node->real && node->is(Role::multiply))
      tally_.adds_nan = graph_.either(tally_.adds_nan, graph_.is_not(graph_.apply("isfinite", {weight})));
    return weight;
  }

  /// Keeps the bins for which a comparison of a term's key with the bin holds, and returns its truth in them.
  Ref narrow_bins(Ref comparison) {
    const bool key_first = is_of_term(comparison->left());
    const Ref key = key_first ? comparison->left() : comparison->right();
    Ref bin = key_first ? comparison->right() : comparison->left();
    if (bin->is(Role::to_double)) bin = bin->operand();
    if (bin->is(Role::to_real)) bin = bin->operand();
    if (!is_of_term(key) || bin->real || bin->depends_on(variable_) || (tally_.bin != nullptr && tally_.bin != bin))
      return nullptr;
    // The bin is computed outside the sum, where a fault would no longer be guarded.
    constexpr Cell exact_in_double = Cell{1} << 52;
    if (bin->may_fault || bin->range.size() > largest_table || !bin->range.within(-exact_in_double, exact_in_double))
      return nullptr;
    if (tally_.bin == nullptr) {
      tally_.bin = bin;
      tally_.low = graph_.integer(bin->range.low);
      tally_.high = graph_.integer(bin->range.high);
    }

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
    // A key that is NaN is in no bin.
    return key->real ? graph_.equal(key, key) : one;
  }

  Graph& graph_;
  Ref variable_;
  Tally tally_;
};

}  // namespace

Ref tally_once(Rewriter& rewriter, Ref node, double times) {
  const Reduction over = Reduction::of(node);
  const Space terms{{over.variable}};
  if (!node->is_sum() || !over.has_constant_ends() || times < 4 || terms.volume() > largest_table) return nullptr;
  Graph& graph = rewriter.graph;
  const std::optional<Tally> tally = TallyMatcher(graph, over.variable).match(over.body);
  if (!tally || tally->bin->range.size() > times * terms.volume()) return nullptr;

  rewriter.forbid(terms, tally->adds_nan);
  const Ref first_bin = graph.integer(tally->bin->range.low);
  const stage::Tally work{rewriter.tabulate(terms, graph.subtract(tally->low, first_bin)),
                          rewriter.tabulate(terms, graph.subtract(tally->high, first_bin)),
                          rewriter.tabulate(terms, tally->weight)};
  const TablePtr bins = rewriter.table(static_cast<size_t>(tally->bin->range.size()), node->real, work,
                                       {work.lows, work.highs, work.weights});
  return rewriter.look_up(bins, graph.subtract(rewriter.plan(tally->bin, times), first_bin));
}

}  // namespace clrun
