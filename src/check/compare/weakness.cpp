#include "check/compare/weakness.hpp"

#include <algorithm>
#include <numeric>

namespace clrun {
namespace {

/// The contents that feed a loop whose turns depend on data. With other values there, it might never end.
std::vector<const Contents*> steering_loops(const Refs& roots) {
  Refs loops = nodes_under(roots);
  std::erase_if(loops, [](Ref node) { return node->op != Op::loop || Loop::of(node).is_counted(); });
  std::vector<const Contents*> contents;
  for (const Ref node : nodes_under(loops)) {
    if (node->op == Op::load) contents.push_back(node->contents.get());
  }
  return contents;
}

/// A truth: whether two values are more than `width` apart, where a NaN is 0 from another and far from all else.
Ref are_apart(Graph& graph, Ref a, Ref b, Ref width, Scalar type) {
  if (!a->real) return graph.less(width, graph.to_real(graph.apply("abs_diff", {a, b}, type), Scalar::u64));
  const Ref both_nan = graph.both(graph.apply("isnan", {a}), graph.apply("isnan", {b}));
  return graph.is_not(graph.either(graph.apply("$close", {a, b, width}), both_nan));
}

/// Whether two values for each lane are everywhere within so many `allowances` of each other.
bool cannot_tell(Comparison& comparison, const Refs& these, const Refs& those, double allowances = 1) {
  const Subject& subject = comparison.subject();
  const Survey& survey = comparison.survey();
  Graph& graph = comparison.graph();
  const size_t lanes = comparison.lanes();
  Refs outputs;
  for (size_t lane = 0; lane < lanes; ++lane) outputs.insert(outputs.end(), {these[lane], those[lane]});
  Planner planner = subject.planner.without_memo();
  const std::vector<Cell> cells = planner.values_at(subject.claim.space, outputs, survey.positions);
  for (size_t i = 0; i < survey.values.size(); ++i) {
    const Gauge& gauge = comparison.gauge(i % lanes);
    // An estimate from a few runs may be far too small for any one value.
    const double width = std::max(
        survey.rulings[i].width,
        comparison.is_derived() ? survey.median_allowances[i % lanes] * gauge.scale(survey.values[i].want) : 0);
    const bool is_near = gauge.are_same(cells[2 * i], cells[2 * i + 1]) ||
                         gauge.distance(cells[2 * i], cells[2 * i + 1]) <= std::min(allowances * width, 1e300);
    if (!is_near) return false;
  }
  if (survey.is_complete) return true;

  // One value that the sample has missed may be enough to tell.
  Ref apart = graph.integer(0);
  for (size_t lane = 0; lane < lanes; ++lane) {
    const Sides& sides = subject.reference.lanes[lane];
    const Ref size =
        graph.max(graph.abs(graph.to_real(sides.want, sides.type)), graph.real(comparison.gauge(lane).typical));
    const Ref width =
        comparison.is_derived()
            ? graph.max(graph.multiply(graph.real(std::min(survey.usual_allowances[lane], widest_decided)), size),
                        graph.real(survey.largest_allowance))
            : subject.tolerances[lane].width(graph, sides);
    apart = graph.either(
        apart, are_apart(graph, these[lane], those[lane], graph.multiply(graph.real(allowances), width), sides.type));
  }
  return !planner.holds_anywhere(subject.claim.space, graph.both(subject.claim.where, apart));
}

/// The loads on the left that are the kernel's to get right.
Refs results_in(const Claim& claim) {
  Refs loads = claim.target ? nodes_of(claim.left) : nodes_under(nodes_of(claim.left));
  std::erase_if(loads, [&](Ref node) { return node->op != Op::load || (!claim.target && !node->contents->is_result); });
  return loads;
}

/// Whether the check would pass if the kernel had written `value` everywhere.
bool passes_with_all(Comparison& comparison, const Refs& results, double value) {
  const auto is_result = [&](Ref load) {
    return std::ranges::any_of(results, [&](Ref result) {
      const Interval a = result->args[1]->range;
      const Interval b = load->args[1]->range;
      return result->contents == load->contents && a.low <= b.high && b.low <= a.high;
    });
  };
  Refs gots;
  Refs wants;
  for (const Sides& sides : comparison.subject().reference.lanes) {
    gots.push_back(sides.got);
    wants.push_back(sides.want);
  }
  Graph& graph = comparison.graph();
  return cannot_tell(comparison, with_loads_replaced(graph, gots, is_result, value),
                     with_loads_replaced(graph, wants, is_result, value));
}

std::string why_undecided(Comparison& comparison) {
  const Subject& subject = comparison.subject();
  const Survey& survey = comparison.survey();
  if (subject.surely_compared != subject.claim.where &&
      survey.largest_allowance <= widest_decided * survey.yardsticks[0])
    return "its \"where\" is within rounding of its boundary for most elements, so they are not judged; move the data "
           "or the boundary";
  if (!comparison.is_derived()) {
    return fmt::format(
        "its tolerance is more than a tenth of a typical wanted value, {:.2g}; state a smaller one, or none",
        std::ranges::min(survey.yardsticks));
  }
  if (!survey.is_mostly_undecided())
    return "most values pass only as overflow or underflow would leave them; scale the data to suit the kernel's "
           "precision";
  if (subject.reference.behaviour.iterates)
    return "rounding errors grow from step to step until most values could be almost anything; take fewer steps, or "
           "check each step";
  if (subject.reference.behaviour.decides)
    return "most values are within rounding of a decision that changes them; move the data off the boundary, or use "
           "values that are exact";
  return "rounding may move most values by more than a tenth of a typical one, since large terms cancel; centre or "
         "scale the data, shorten the sums, or use small whole numbers";
}

}  // namespace

std::string weakness_of(Comparison& comparison, const Findings& findings) {
  const Claim& claim = comparison.claim();
  if (claim.right.empty() || findings.compared == 0) return "";
  if (comparison.survey().is_mostly_undecided() || 2 * findings.undecided > findings.compared)
    return why_undecided(comparison);

  // Where the reference is a plain 0, zeros are the purpose.
  const Refs results = results_in(claim);
  const auto is_input = [&](Ref node) { return node->op == Op::load && std::ranges::count(results, node) == 0; };
  const auto is_load = [](Ref node) { return node->op == Op::load; };
  const bool reads_inputs = std::ranges::any_of(nodes_under(nodes_of(claim.right)), is_load) ||
                            (!claim.target && std::ranges::any_of(nodes_under(nodes_of(claim.left)), is_input));
  const std::vector<const Contents*> steering = steering_loops(claim.roots());
  const auto steers = [&](Ref result) { return std::ranges::count(steering, result->contents.get()) > 0; };
  if (!reads_inputs || results.empty() || std::ranges::any_of(results, steers)) return "";
  if (passes_with_all(comparison, results, 0))
    return "an output of all zeros would pass; give the inputs values for which the result is not 0";
  if (std::ranges::all_of(results, &Node::real) && passes_with_all(comparison, results, NAN))
    return "an output of all NaN would pass; give the inputs values for which the reference is defined";
  return "";
}

Inputs inputs_of(Comparison& comparison) {
  const Claim& claim = comparison.claim();
  Reference& reference = comparison.subject().reference;
  // What selects the elements or stands on the left is read, but is not tried: the reference does not move with it.
  Refs untried_roots = nodes_of(claim.left);
  untried_roots.push_back(claim.where);
  std::vector<const Contents*> untried = steering_loops(claim.roots());
  std::vector<const Contents*> inputs;
  for (const Ref node : nodes_under(untried_roots)) untried.push_back(node->contents.get());
  for (const Ref node : nodes_under(claim.roots())) {
    if (node->op == Op::load && !node->contents->is_result && std::ranges::count(inputs, node->contents.get()) == 0)
      inputs.push_back(node->contents.get());
  }
  Refs wants;
  for (const Sides& sides : reference.lanes) wants.push_back(sides.want);

  Inputs found;
  for (const Contents* input : inputs) {
    if (claim.target && input->name == claim.target->contents->name) continue;
    found.read.push_back(input->name);
    if (std::ranges::count(untried, input) > 0 || comparison.survey().values.empty()) continue;
    // The kernel's own rounding may hide as much again of a derived allowance.
    if (cannot_tell(comparison, reference.without(*input), wants, comparison.is_derived() ? 2 : 1))
      found.idle.push_back(input->name);
  }
  return found;
}

uint64_t longest_blind_sum(Comparison& comparison, KernelModel& model) {
  const Claim& claim = comparison.claim();
  if (!comparison.is_derived() || claim.right.empty()) return 0;
  Graph& graph = comparison.graph();
  Sums sums(graph, model.facts);
  const Refs nodes = nodes_under(claim.roots());
  uint64_t longest = 0;
  for (const Ref sum : nodes) {
    if (!sum->is_sum() || !sum->real) continue;
    const Scalar format = model.precision.of(sum, model.precision.usual());
    const double fewest = std::sqrt(0.5 / unit_of(format));
    const Space rows{sum->free};
    if (static_cast<double>(sums.count(sum)->range.high) < fewest || rows.volume() > Planner::largest_table ||
        std::ranges::any_of(rows.variables, &Node::real))
      continue;
    // Finding the longest is cheap, and only that one is then added up again.
    Planner planner = comparison.subject().planner.without_memo();
    size_t row = 0;
    Cell count = sums.count(sum)->value;
    if (!sums.count(sum)->is_constant()) {
      std::vector<size_t> all(rows.size());
      std::iota(all.begin(), all.end(), 0);
      const std::vector<Cell> counts = planner.values_at(rows, {sums.count(sum)}, all);
      row = static_cast<size_t>(std::ranges::max_element(counts) - counts.begin());
      count = counts.empty() ? 0 : counts[row];
    }
    if (static_cast<double>(count) >= fewest && rows.size() > 0 &&
        planner.values_at(rows, {sums.is_blind(sum, format)}, {&row, 1})[0] != 0)
      longest = std::max(longest, static_cast<uint64_t>(count));
  }
  return longest;
}

}  // namespace clrun
