// Sorts the terms by their keys once, where each element picks its own by comparing keys. Each class of terms is then a
// stretch of that order, which a binary search finds and a segment tree or a loop combines:
//
//     min(k in 0..N, key[k] == b ? v[k] : 1000)
//     own = where b is among the sorted keys;  min(span(tree over v in that order, own), 1000 if own is not all)
//
// That covers histograms of any dimension, rows added by key, scans by key and ranks. It holds for any combiner and any
// data: every term is in a class, also one with a NaN for a key or with a weight such as 0 * x[k].
#include <algorithm>
#include <tuple>

#include "expr/plan/key_classes.hpp"
#include "expr/plan/rewrites.hpp"

namespace clrun {
namespace {

/// Consecutive terms in their sorted order.
struct Stretch {
  Ref first, end;
};

class Grouping {
 public:
  Grouping(PlanWriter& rewriter, Ref node, const Terms& terms, KeyClasses classes, double times)
      : rewriter_(rewriter),
        graph_(rewriter.graph),
        combiner_(*node->builtin),
        over_(Reduction::of(node)),
        terms_(terms),
        keys_(std::move(classes.keys)),
        classes_(std::move(classes.classes)),
        rows_(terms.others(keys_)),
        times_(times),
        identity_(graph_.constant(identity_of(combiner_), node->real)) {}

  Ref rewrite() {
    set_background_aside();
    if (!keep_within_ends() || !pays()) return nullptr;
    Refs sortable;
    for (const Ref key : keys_) sortable.push_back(sortable_form(key));
    order_ = rewriter_.order(rows_, terms_.space, sortable);

    Ref total = identity_;
    const Ref range = graph_.max(graph_.subtract(over_.end, over_.first), graph_.integer(0));
    Ref others = graph_.multiply(rewriter_.plan(range, times_), graph_.size(terms_.space.size() / length_of_first()));
    for (const KeyClass& each : classes_) {
      Stretch stretch{graph_.integer(0), graph_.size(terms_.space.size())};
      for (const KeyTest& test : each.tests) stretch = narrowed(stretch, test);
      const Ref count = graph_.subtract(stretch.end, stretch.first);
      const Ref part = is_uniform(each.weight) ? repeated(each.weight, count)
                       : is_taken_once(each)   ? walked(each.weight, stretch)
                                               : combined(each.weight, stretch);
      total = graph_.apply(combiner_, {total, part});
      others = graph_.subtract(others, count);
    }
    return background_ == identity_ ? total : graph_.apply(combiner_, {total, repeated(background_, others)});
  }

 private:
  [[nodiscard]] size_t length_of_first() const { return Space{{over_.variable}}.size(); }
  [[nodiscard]] bool is_uniform(Ref weight) const {
    return !terms_.is_of_a_term(weight) && combiner_.role != Role::multiply;
  }
  Ref sortable_form(Ref value) { return value->real ? graph_.apply("$sort_key", {value}) : value; }

  /// The terms of one weight need not be found: they add nothing, or they are all that the other classes leave.
  void set_background_aside() {
    const auto uniform = std::ranges::find_if(classes_, [&](const KeyClass& each) { return is_uniform(each.weight); });
    const bool has_identity = std::ranges::count(classes_, identity_, &KeyClass::weight) > 0;
    background_ = has_identity || uniform == classes_.end() ? identity_ : uniform->weight;
    std::erase_if(classes_, [&](const KeyClass& each) { return each.weight == background_; });
  }

  /// Ends that vary are two more tests, of the term's own number.
  bool keep_within_ends() {
    if (over_.has_constant_ends()) return true;
    if (keys_.back() != over_.variable) keys_.push_back(over_.variable);
    for (KeyClass& each : classes_) {
      if (!std::all_of(keys_.begin(), keys_.end() - 1, [&](Ref key) { return each.pins(key); })) return false;
      each.tests.push_back({over_.variable, over_.first, Ordering::equal, Ordering::greater});
      each.tests.push_back({over_.variable, over_.end, Ordering::less, Ordering::less});
    }
    return true;
  }

  [[nodiscard]] Space rows_with(Ref weight) const {
    Refs nodes = keys_;
    nodes.push_back(weight);
    return terms_.others(nodes);
  }

  [[nodiscard]] bool pays() const {
    constexpr double cost_of_cell = 8;
    constexpr double cost_of_test = 24;
    double cells = rows_.volume() * terms_.space.volume() * static_cast<double>(keys_.size());
    double tests = 0;
    const auto count_guarded = [&](Ref node) { cells += node->may_fault ? Space{node->free}.volume() : 0; };
    count_guarded(background_);
    for (const KeyClass& each : classes_) {
      if (is_uniform(each.weight)) count_guarded(each.weight);
      if (!is_uniform(each.weight) && !is_taken_once(each))
        cells += rows_with(each.weight).volume() * terms_.space.volume();
      for (const KeyTest& test : each.tests) count_guarded(test.query);
      tests += static_cast<double>(each.tests.size());
    }
    const double as_written =
        times_ * typical_length(over_) * terms_.space.volume() / static_cast<double>(length_of_first());
    return cells <= rewriter_.largest_table() / 2 && cost_of_cell * cells + cost_of_test * tests * times_ < as_written;
  }

  /// Something of the element. Outside the reduction it has lost its guard, so if it may fault it is made a table.
  Ref of_element(Ref node) {
    if (!node->may_fault) return rewriter_.plan(node, times_);
    const Space space{node->free};
    return rewriter_.look_up(rewriter_.tabulate(space, node), space.position(graph_));
  }

  Ref start_of_row(const Space& rows) {
    return graph_.multiply(rows.position(graph_), graph_.size(terms_.space.size()));
  }

  /// `values` has one for each term of each of `rows`.
  TablePtr in_sorted_order(const TablePtr& values, const Space& rows) {
    const Ref rank = graph_.counter("", terms_.space.size());
    const Ref place = rewriter_.look_up(order_, graph_.add(start_of_row(rows_), rank));
    return rewriter_.fill(joined({rows, {{rank}}}), rewriter_.look_up(values, graph_.add(start_of_row(rows), place)));
  }

  /// The first term in a stretch whose key is not below `bound`, or with `after`, above it. A binary search.
  Ref search(const Stretch& stretch, Ref key, Ref bound, bool after) {
    Ref& found = searches_[{stretch.first, stretch.end, key, bound, after}];
    if (found != nullptr) return found;
    TablePtr& sorted = sorted_keys_[key];
    if (!sorted) sorted = in_sorted_order(rewriter_.tabulate(joined({rows_, terms_.space}), sortable_form(key)), rows_);
    const Ref low = graph_.variable("");
    const Ref high = graph_.variable("");
    const Ref middle = graph_.apply(">>", {graph_.add(low, high), graph_.integer(1)});
    const Ref inside = graph_.min(middle, graph_.size(terms_.space.size() - 1));
    const Ref there = rewriter_.look_up(sorted, graph_.add(start_of_row(rows_), inside));
    const Ref is_before = after ? graph_.at_most(there, bound) : graph_.less(there, bound);
    const Refs halved{graph_.select(is_before, graph_.add(middle, graph_.integer(1)), low),
                      graph_.select(is_before, high, middle)};
    return found = graph_.loop({graph_.less(low, high), low, {low, high}, {stretch.first, stretch.end}, halved}, {});
  }

  Stretch narrowed(const Stretch& stretch, const KeyTest& test) {
    const Ref query = of_element(test.query);
    const auto start_of = [&](int ordering) {
      if (ordering == static_cast<int>(Ordering::less)) return stretch.first;
      if (ordering > static_cast<int>(query->real ? Ordering::unordered : Ordering::greater)) return stretch.end;
      const Ref bound = ordering == static_cast<int>(Ordering::unordered) ? graph_.real(NAN) : query;
      const Ref found =
          search(stretch, test.key, sortable_form(bound), ordering == static_cast<int>(Ordering::greater));
      // With a query that is NaN, every key is unordered.
      return query->real ? graph_.select(graph_.equal(query, query), found, stretch.first) : found;
    };
    return {start_of(static_cast<int>(test.first)), start_of(static_cast<int>(test.last) + 1)};
  }

  /// `count` terms of one weight.
  Ref repeated(Ref weight, Ref count) {
    Ref all = of_element(weight);
    if (combiner_.role == Role::add) all = graph_.multiply(all->real ? graph_.to_real(count) : count, all);
    return graph_.select(graph_.less(graph_.integer(0), count), all, identity_);
  }

  /// Whether no two elements have a term of this class in common, as in a scatter. A tree would then save nothing.
  [[nodiscard]] bool is_taken_once(const KeyClass& each) const {
    const auto picks_by_index = [&](const KeyTest& test) {
      return each.pins(test.key) && test.query->op == Op::variable;
    };
    return terms_.space.variables.size() == 1 && !each.weight->may_fault && !records_coverage_under(each.weight) &&
           std::ranges::none_of(nodes_under({each.weight}), [](Ref node) { return node->op == Op::reduce; }) &&
           !each.tests.empty() && std::ranges::all_of(each.tests, picks_by_index);
  }

  Ref walked(Ref weight, const Stretch& stretch) {
    // With the range of all terms, each stretch would be priced as half of them.
    const Ref rank = graph_.counter("", std::max(terms_.space.size(), size_t{1} << 32));
    const Ref place = rewriter_.look_up(order_, graph_.add(start_of_row(rows_), rank));
    Replacements term{{over_.variable, graph_.add(place, graph_.integer(over_.variable->range.low))}};
    const Ref body = rewriter_.plan(substitute(graph_, weight, term), times_);
    return graph_.reduce(combiner_.name, {rank, stretch.first, stretch.end, body, graph_.integer(1)});
  }

  Ref combined(Ref weight, const Stretch& stretch) {
    const Space rows = rows_with(weight);
    TablePtr& tree = trees_[weight];
    if (!tree)
      tree = rewriter_.tree(in_sorted_order(rewriter_.tabulate(joined({rows, terms_.space}), weight), rows), combiner_);
    return graph_.span(combiner_, tree, graph_.add(start_of_row(rows), stretch.first),
                       graph_.add(start_of_row(rows), stretch.end));
  }

  PlanWriter& rewriter_;
  Graph& graph_;
  const Builtin& combiner_;
  Reduction over_;
  const Terms& terms_;
  Refs keys_;
  std::vector<KeyClass> classes_;
  Space rows_;  ///< The variables besides the term's that the keys depend on. Each row is sorted by itself.
  double times_;
  Ref identity_;
  Ref background_ = nullptr;
  TablePtr order_;
  std::map<Ref, TablePtr> sorted_keys_, trees_;
  std::map<std::tuple<Ref, Ref, Ref, Ref, bool>, Ref> searches_;
};

}  // namespace

Ref group_by_key(PlanWriter& rewriter, Ref node, double times) {
  if (node->op != Op::reduce || node->free.empty()) return nullptr;
  const Terms terms = Terms::of(rewriter.graph, node);
  // A value counts as checked only if some element takes it, which the tables cannot tell.
  const auto is_read_by_some = [&](Ref part) {
    return part->has(records_coverage) && terms.is_of_a_term(part) &&
           (!part->guard()->is_integer(1) || !Reduction::of(node).has_constant_ends());
  };
  if (terms.space.volume() > rewriter.largest_table() ||
      std::ranges::any_of(nodes_under({terms.body}), is_read_by_some))
    return nullptr;
  std::optional<KeyClasses> classes = classes_by_key(rewriter.graph, terms);
  return classes ? Grouping(rewriter, node, terms, std::move(*classes), times).rewrite() : nullptr;
}

}  // namespace clrun
