#include "check/compare/weakness.hpp"

#include <algorithm>
#include <map>
#include <set>

#include "check/tolerance/estimated.hpp"
#include "check/tolerance/thresholds.hpp"

namespace clrun {
namespace {

/// A truth: whether two values are more than `width` apart, where a NaN is 0 from another and far from all else.
Ref are_apart(Graph& graph, Ref a, Ref b, Ref width, Scalar type) {
  if (!a->real) return graph.less(width, graph.to_real(graph.apply("abs_diff", {a, b}, type), Scalar::u64));
  const Ref both_nan = graph.both(graph.apply("isnan", {a}), graph.apply("isnan", {b}));
  return graph.is_not(graph.either(graph.apply("$close", {a, b, width}), both_nan));
}

/// How many values at the first `positions` of the sample are more than so many `tolerances` apart in `these` and
/// `those`.
size_t apart_in_sample(Comparison& comparison, const Refs& these, const Refs& those, double tolerances,
                       size_t positions) {
  const PreparedCheck& subject = comparison.subject();
  const CheckSample& sample = comparison.sample();
  const size_t lanes = subject.lanes();
  positions = std::min(positions, sample.positions.size());
  // Constants and the wanted values are known without another program.
  const auto sampled = [&](const Refs& nodes) {
    std::vector<Cell> cells;
    for (size_t i = 0; i < positions * lanes; ++i) {
      const Ref node = nodes[i % lanes];
      if (!node->is_constant() && node != subject.reference.lanes[i % lanes].want)
        return Evaluator(subject.evaluator)
            .values_at(subject.claim.space, nodes, std::span(sample.positions).first(positions));
      cells.push_back(node->is_constant() ? node->value : sample.values[i].want);
    }
    return cells;
  };
  const std::vector<Cell> a = sampled(these);
  const std::vector<Cell> b = sampled(those);
  size_t apart = 0;
  for (size_t i = 0; i < positions * lanes; ++i) {
    const DerivedTolerance& tolerance = comparison.tolerance(i % lanes);
    // An estimate from a few runs may be far too small for any one value.
    const double usual = sample.median_tolerances[i % lanes] * tolerance.scale(sample.values[i].want);
    const double width = tolerances * std::max(sample.ranges[i].width, subject.is_derived() ? usual : 0);
    const double distance = tolerance.distance(a[i], b[i]);
    apart += tolerance.are_same(a[i], b[i]) || (std::isfinite(distance) && distance <= width) ? 0U : 1U;
  }
  return apart;
}

/// Whether the check would take `these` for `those`, if it allowed so many `tolerances`.
bool cannot_tell(Comparison& comparison, uint64_t compared, const Refs& these, const Refs& those,
                 double tolerances = 1) {
  const PreparedCheck& subject = comparison.subject();
  const CheckSample& sample = comparison.sample();
  const auto excused = static_cast<size_t>(subject.outliers * static_cast<double>(compared));
  // Mostly the very first tells.
  if (apart_in_sample(comparison, these, those, tolerances, 1) > excused) return false;
  const size_t apart_so_far = apart_in_sample(comparison, these, those, tolerances, SIZE_MAX);
  if (apart_so_far > excused || sample.is_complete) return apart_so_far <= excused;

  // One value that the sample has missed may be enough to tell.
  Graph& graph = subject.graph();
  Ref apart = graph.integer(0);
  for (size_t lane = 0; lane < subject.lanes(); ++lane) {
    const Sides& sides = subject.reference.lanes[lane];
    Ref width = subject.tolerances[lane].width(graph, sides);
    if (subject.is_derived()) {
      const Ref scale =
          graph.max(graph.abs(graph.to_real(sides.want, sides.type)), graph.real(comparison.tolerance(lane).typical));
      const Ref usual =
          graph.multiply(graph.real(std::min(sample.usual_tolerances[lane], thresholds::widest_decided)), scale);
      width = graph.max(usual, graph.real(sample.largest_tolerance));
    }
    apart = graph.add(
        apart, are_apart(graph, these[lane], those[lane], graph.multiply(graph.real(tolerances), width), sides.type));
  }
  const Ref counted = graph.select(subject.claim.where, apart, graph.integer(0));
  return counted->is_integer(0) || !Evaluator(subject.evaluator)
                                        .compile(subject.claim.space, {counted}, Faults::ignore)
                                        .total_exceeds(static_cast<Cell>(excused));
}

/// Whether the check would pass if the kernel had written `value` everywhere.
bool passes_with_all(Comparison& comparison, uint64_t compared, const Refs& results, double value) {
  const auto is_result = [&](Ref load) {
    return std::ranges::any_of(results, [&](Ref result) {
      const Interval a = result->leaf()->range;
      const Interval b = load->leaf()->range;
      return result->contents == load->contents && a.low <= b.high && b.low <= a.high;
    });
  };
  const Reference& reference = comparison.subject().reference;
  Refs gots;
  for (const Sides& sides : reference.lanes) gots.push_back(sides.got);
  Graph& graph = comparison.subject().graph();
  return cannot_tell(comparison, compared, with_loads_replaced(graph, gots, is_result, value),
                     with_loads_replaced(graph, reference.wants(), is_result, value));
}

/// A derived tolerance lets a kernel store 0 for a subnormal value.
bool wants_only_subnormals(Comparison& comparison) {
  const PreparedCheck& subject = comparison.subject();
  const auto is_real = [](const Sides& sides) { return sides.is_real(); };
  if (!subject.is_derived() || !subject.claim.target || !std::ranges::all_of(subject.reference.lanes, is_real))
    return false;
  const auto least = [&](size_t lane) { return smallest_normal(subject.claim.left[lane].type); };
  const auto is_small = [&](const ValuePair& value) {
    return std::fabs(real_of(value.want)) < least(value.value % subject.lanes());
  };
  if (!std::ranges::all_of(comparison.sample().values, is_small)) return false;
  Graph& graph = subject.graph();
  Ref is_normal = graph.integer(0);
  for (size_t lane = 0; lane < subject.lanes(); ++lane)
    is_normal = graph.either(
        is_normal, graph.is_not(graph.less(graph.abs(subject.reference.lanes[lane].want), graph.real(least(lane)))));
  return !Evaluator(subject.evaluator)
              .compile(subject.claim.space, {graph.both(subject.claim.where, is_normal)}, Faults::ignore)
              .total_exceeds(0);
}

/// A condition may ask for zeros, or compare one result with another. So each result is tried alone, and without inputs
/// zeros must not be all that passes.
std::string weakness_of_condition(Comparison& comparison, const Findings& findings) {
  if (2 * findings.undecided > findings.compared)
    return "it is false as written, and holds only within the rounding of its own arithmetic; write it as y[i] = ...";
  const Claim& claim = comparison.subject().claim;
  const std::vector<const Contents*> steering = steering_contents(claim.roots());
  std::map<const Contents*, Refs> results;
  for (const Ref load : results_in(claim)) {
    if (std::ranges::count(steering, load->contents.get()) > 0) return "";
    results[load->contents.get()].push_back(load);
  }
  const auto passes_with = [&](double value) {
    return std::ranges::all_of(results, [&](const auto& result) {
      return passes_with_all(comparison, findings.compared, result.second, value);
    });
  };
  const auto is_input = [](Ref node) { return node->op == Op::load && !node->contents->is_result; };
  if (results.empty()) return "";
  const bool reads_inputs = std::ranges::any_of(nodes_under(nodes_of(claim.left)), is_input);
  if (reads_inputs && std::ranges::all_of(results_in(claim), &Node::real) && passes_with(NAN))
    return "an output of all NaN would pass; say what is to hold, as in a <= b, and not what is not";
  if (!passes_with(0)) return "";
  const bool has_reals = std::ranges::any_of(results_in(claim), &Node::real);
  const bool takes_more =
      passes_with(1) || passes_with(-1) || (has_reals && (passes_with(0x1p-10) || passes_with(-0x1p-10)));
  if (!takes_more && !reads_inputs) return "";
  return "an output of all zeros would pass; say what each value is to be, as in y[i] = ...";
}

/// A pulse is nearly 0 in most places, where any tolerance looks wide. Its check is sharp all the same if the largest
/// tenth of the values are over a hundred times the widest tolerance.
bool has_sharp_peak(Comparison& comparison) {
  const CheckSample& sample = comparison.sample();
  if (!comparison.subject().is_derived() || comparison.where_is_uncertain() || !sample.is_mostly_undecided())
    return false;
  const double widest = std::ranges::max(sample.ranges, {}, &AcceptedRange::width).width;
  std::set<double> sharp;
  for (const ValuePair& value : sample.values) {
    const double size = std::fabs(comparison.tolerance(value.value % comparison.subject().lanes()).wanted(value.want));
    if (std::isfinite(size) && size > 100 * widest) sharp.insert(size);
  }
  return 10 * sharp.size() >= sample.values.size();
}

std::string why_undecided(Comparison& comparison) {
  const PreparedCheck& subject = comparison.subject();
  const CheckSample& sample = comparison.sample();
  if (comparison.where_is_uncertain() && sample.largest_tolerance <= thresholds::widest_decided * sample.yardsticks[0])
    return "its \"where\" is within rounding of its boundary for most elements, so they are not judged; move the data "
           "or the boundary";
  if (!comparison.subject().is_derived()) {
    return fmt::format(
        "its tolerance is more than a tenth of a typical wanted value, {:.2g}; state a smaller one, or none",
        std::ranges::min(sample.yardsticks));
  }
  if (!estimates_in(subject.claim).empty()) {
    return "most values of the reference move by more than a tenth of a typical one when its inputs move by rounding; "
           "take fewer steps, or centre or scale the data";
  }
  const Behaviour& behaviour = subject.reference.behaviour;
  if (behaviour.iterates) {
    return fmt::format(
        "rounding adds up from step to step until most values could be far off; take fewer steps, or check each step{}",
        behaviour.decides ? "; if a loop stops at a threshold near rounding, loosen that" : "");
  }
  if (!sample.is_mostly_undecided() && !subject.claim.target && !subject.reference.lanes[0].is_real())
    return "the comparisons on its left side go either way by rounding; compare the values themselves, as in y[i] = "
           "x[i]";
  if (!sample.is_mostly_undecided())
    return "most values pass only as overflow or underflow would leave them; scale the data to suit the kernel's "
           "precision";
  if (behaviour.decides)
    return "most values are within rounding of a decision that changes them; move the data off the boundary, or use "
           "values that are exact";
  return "rounding may move most values by more than a tenth of a typical one, since large terms cancel; centre or "
         "scale the data, shorten the sums, or use small whole numbers";
}

}  // namespace

std::vector<const Contents*> steering_contents(const Refs& roots) {
  Refs loops;
  for (const Ref node : nodes_under(roots)) {
    if (node->op == Op::loop && !Loop::of(node).is_counted()) loops.push_back(node);
    if (node->is_reduction()) loops.insert(loops.end(), {Reduction::of(node).first, Reduction::of(node).end});
  }
  std::vector<const Contents*> contents;
  for (const Ref node : nodes_under(loops)) {
    if (node->op == Op::load) contents.push_back(node->contents.get());
  }
  return contents;
}

Refs results_in(const Claim& claim) {
  const auto results_under = [](const Refs& roots) {
    Refs loads = nodes_under(roots);
    std::erase_if(loads, [](Ref node) { return node->op != Op::load || !node->contents->is_result; });
    return loads;
  };
  if (claim.target && claim.target->contents->is_result) return nodes_of(claim.left);
  const Refs on_the_left = results_under(nodes_of(claim.left));
  return on_the_left.empty() ? results_under(nodes_of(claim.right)) : on_the_left;
}

std::string weakness_of(Comparison& comparison, const Findings& findings) {
  const Claim& claim = comparison.subject().claim;
  if (findings.compared == 0) return "";
  if (claim.right.empty()) return weakness_of_condition(comparison, findings);
  if ((comparison.sample().is_mostly_undecided() || 2 * findings.undecided > findings.compared) &&
      !has_sharp_peak(comparison))
    return why_undecided(comparison);

  // Where the reference is a plain 0, zeros are the purpose.
  const Refs results = results_in(claim);
  const auto is_input = [&](Ref node) { return node->op == Op::load && std::ranges::count(results, node) == 0; };
  const auto is_load = [](Ref node) { return node->op == Op::load; };
  const bool reads_inputs = std::ranges::any_of(nodes_under(nodes_of(claim.right)), is_load) ||
                            (!claim.target && std::ranges::any_of(nodes_under(nodes_of(claim.left)), is_input));
  const std::vector<const Contents*> steering = steering_contents(claim.roots());
  const auto steers = [&](Ref result) { return std::ranges::count(steering, result->contents.get()) > 0; };
  if (!reads_inputs || results.empty() || std::ranges::any_of(results, steers)) return "";
  if (passes_with_all(comparison, findings.compared, results, 0))
    return "an output of all zeros would pass; give the inputs values for which the result is not 0";
  if (wants_only_subnormals(comparison))
    return "an output of all zeros would pass, since a kernel may flush values that are so small; scale the data, or "
           "state \"ulp\"";
  if (std::ranges::all_of(results, &Node::real) && passes_with_all(comparison, findings.compared, results, NAN))
    return "an output of all NaN would pass; give the inputs values for which the reference is defined";
  return "";
}

Inputs inputs_of(Comparison& comparison, const Findings& findings) {
  const Claim& claim = comparison.subject().claim;
  Reference& reference = comparison.subject().reference;
  // What selects the elements or stands on the left is read, but is not tried: the reference does not move with it.
  Refs untried_roots = nodes_of(claim.left);
  untried_roots.push_back(claim.where);
  std::vector<const Contents*> untried = steering_contents(claim.roots());
  std::vector<const Contents*> inputs;
  for (const Ref node : nodes_under(untried_roots)) untried.push_back(node->contents.get());
  for (const Ref node : nodes_under(claim.roots())) {
    if (node->op == Op::load && !node->contents->is_result && !node->contents->is_reference &&
        std::ranges::count(inputs, node->contents.get()) == 0)
      inputs.push_back(node->contents.get());
  }

  Inputs found;
  for (const Contents* input : inputs) {
    if (claim.target && input->name == claim.target->contents->name) continue;
    found.read.push_back(input->name);
    if (std::ranges::count(untried, input) > 0 || comparison.sample().values.empty()) continue;
    // The kernel's own rounding may hide as much again of a derived tolerance.
    if (cannot_tell(comparison, findings.compared, reference.without(*input), reference.wants(),
                    comparison.subject().is_derived() ? 2 : 1))
      found.idle.push_back(input->name);
  }
  return found;
}

}  // namespace clrun
