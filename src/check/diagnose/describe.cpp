#include "check/diagnose/describe.hpp"

#include <algorithm>
#include <unordered_set>

namespace clrun {
namespace {

constexpr size_t most_inputs = 9;

/// The loads that a value is made of at one position. Those in a branch not taken are left out, and for those in a
/// reduction the first term stands.
class Reads {
 public:
  Reads(Failure& failure, size_t position) : failure_(failure), position_(position) {}

  void visit(Ref node) {
    if (!seen_.insert(node).second || loads.size() > most_inputs || node->op == Op::loop) return;
    if (node->is_reduction()) {
      const Reduction over = Reduction::of(node);
      const std::vector<Cell> ends = failure_.evaluate_at(position_, {over.first, over.end});
      Replacements first_term{{over.variable, failure_.graph().integer(ends[0])}};
      if (ends[0] < ends[1]) visit(substitute(failure_.graph(), over.body, first_term));
      partial |= ends[0] + 1 < ends[1];
    } else if (node->is(Role::select)) {
      visit(node->condition());
      visit(failure_.evaluate_at(position_, {node->condition()})[0] != 0 ? node->if_true() : node->if_false());
    } else if (node->op == Op::load) {
      visit(node->index());
      loads.push_back(node);
    } else if (node->op == Op::apply) {
      for (const Ref arg : node->args) visit(arg);
    } else if (node->has_guard()) {
      visit(node->op == Op::check_index ? node->index() : node->divisor());
    }
  }

  Refs loads;
  bool partial = false;

 private:
  Failure& failure_;
  size_t position_;
  std::unordered_set<Ref> seen_;
};

struct Loaded {
  std::string element;
  Number value;
  size_t index;
  size_t leaf;
};

Loaded load_at(Failure& failure, size_t position, Ref load) {
  const std::vector<Cell> cells = failure.evaluate_at(position, {load, load->index(), load->leaf()});
  const Layout& layout = load->contents->layout;
  const auto index = static_cast<size_t>(cells[1]);
  const auto leaf = static_cast<size_t>(cells[2]);
  return {load->contents->name + layout.subscript(index) + layout.type().leaves()[leaf].path,
          {load->type, cells[0]},
          index,
          leaf};
}

std::string element_text(Failure& failure, size_t position, size_t lane) {
  const Claim& claim = failure.claim;
  if (claim.target) return load_at(failure, position, claim.left[lane].node).element;
  Strings parts;
  for (const Claim::Index& index : claim.indices)
    parts.push_back(fmt::format("{} = {}", index.name, failure.evaluate_at(position, {index.value})[0]));
  if (failure.lanes() > 1) parts.push_back(fmt::format("lane {}", lane));
  return parts.empty() ? "the value" : "at " + join(parts);
}

/// The distance to the next value of a float type; 0 for an integer.
double gap_at(const Number& number) {
  if (!is_float(number.type)) return 0;
  const int64_t place = ordinal(std::fabs(number.as_real()), number.type);
  return from_ordinal(place + 1, number.type) - from_ordinal(place, number.type);
}

std::string tolerance_text(const Sample& sample, const StatedTolerance& tolerance) {
  const double want = sample.want.as_real();
  double amount = std::max(want - sample.low, sample.high - want);
  if (tolerance.is_stated()) {
    amount = tolerance.abs.value_or(0) + tolerance.rel.value_or(0) * std::fabs(want);
    if (!is_float(sample.want.type)) amount = std::max(amount, tolerance.ulp.value_or(0));
  } else if (is_float(sample.want.type) && sample.low == sample.high) {
    return "";
  } else if (amount > 2 * gap_at(sample.want) && std::min(want - sample.low, sample.high - want) < amount / 4) {
    // At a boundary, the other outcome lies on one side only.
    return fmt::format("(or {:.9g} to {:.9g})", sample.low, sample.high);
  }
  Strings amounts;
  if (amount > 0) amounts.push_back(fmt::format("{:.2g}", amount));
  if (tolerance.ulp.value_or(0) > 0 && is_float(sample.want.type))
    amounts.push_back(fmt::format("{} ulp", *tolerance.ulp));
  return amounts.empty() ? "" : "+- " + join(amounts, " or ");
}

/// The comparison that makes a condition false at a position, as "0.02 < 0.01". Empty if no one plainly does.
std::string failed_comparison(Failure& failure, size_t position, Ref condition) {
  const auto value = [&](Ref node) { return failure.evaluate_at(position, {node})[0]; };
  if (condition->is(Role::bit_and))
    return failed_comparison(failure, position, value(condition->left()) == 0 ? condition->left() : condition->right());
  if (condition->is(Role::select))
    return failed_comparison(failure, position,
                             value(condition->condition()) != 0 ? condition->if_true() : condition->if_false());
  if (condition->is(Role::bit_or)) {
    Strings both{failed_comparison(failure, position, condition->left()),
                 failed_comparison(failure, position, condition->right())};
    std::erase(both, "");
    return join(both, " || ");
  }
  const bool compares = condition->is(Role::less) || condition->is(Role::less_equal) || condition->is(Role::equal) ||
                        condition->is(Role::not_equal);
  // A truth that is compared with 0 stands for !, and a count for any() or all().
  const auto is_logic = [](Ref side) {
    return (side->is_truth() && !side->is_constant()) || (side->is_sum() && !side->real);
  };
  if (!compares || (std::ranges::any_of(condition->args, is_logic) &&
                    std::ranges::any_of(condition->args, [](Ref side) { return side->is_integer(0); })))
    return "";
  const auto text = [&](Ref side) {
    return side->real ? fmt::format("{:.9g}", real_of(value(side))) : std::to_string(value(side));
  };
  // a > b is kept as b < a, and a constant is more often written last.
  const std::string left = text(condition->left());
  const std::string right = text(condition->right());
  if (condition->left()->is_constant() && (condition->is(Role::less) || condition->is(Role::less_equal)))
    return fmt::format("{} {} {}", right, condition->is(Role::less) ? ">" : ">=", left);
  return fmt::format("{} {} {}", left, condition->builtin->name, right);
}

}  // namespace

Mismatch describe_mismatch(Failure& failure, size_t value) {
  const Claim& claim = failure.claim;
  const size_t position = value / failure.lanes();
  const size_t lane = value % failure.lanes();
  const Sample sample = failure.sample(value);
  Mismatch mismatch{element_text(failure, position, lane),
                    sample.got.text(),
                    sample.want.text(),
                    tolerance_text(sample, failure.subject.tolerances[lane]),
                    {}};
  if (claim.right.empty()) {
    const std::string sides = failed_comparison(failure, position, claim.left[lane].node);
    mismatch = {mismatch.element, "false", "true", sides.empty() ? "" : "(" + sides + " does not hold)", {}};
  }
  if (failure.is_unwritten(value)) mismatch.got.clear();
  if (claim.target && info(sample.want.type).kind == 'i' &&
      wrap(sample.want.cell, sample.want.type) != sample.want.cell) {
    mismatch.wanted += fmt::format(" (which does not fit in {})", info(sample.want.type).name);
  }

  Reads reads(failure, position);
  if (!claim.target) reads.visit(claim.left[lane].node);
  // What is wanted has been said.
  const auto is_wanted_itself = [](Ref node) { return node->op == Op::load && node->contents->is_reference; };
  if (!claim.right.empty() && !is_wanted_itself(claim.right[lane].node)) reads.visit(claim.right[lane].node);
  for (const Ref load : std::span(reads.loads).first(std::min(most_inputs, reads.loads.size()))) {
    const Loaded loaded = load_at(failure, position, load);
    const bool is_also_a_result = !load->contents->is_result && std::ranges::any_of(reads.loads, [&](Ref other) {
      return other->contents->is_result && other->contents->name == load->contents->name;
    });
    const std::string text =
        fmt::format("{}{} = {}", is_also_a_result ? "before." : "", loaded.element, loaded.value.text());
    add_once(mismatch.inputs, text);
  }
  if (!reads.loads.empty() && (reads.partial || reads.loads.size() > most_inputs)) mismatch.inputs.emplace_back("...");
  return mismatch;
}

Strings note_changed_inputs(Failure& failure, size_t value, const Scope& scope) {
  const Claim& claim = failure.claim;
  if (claim.right.empty()) return {};
  Graph& graph = failure.graph();
  const size_t position = value / failure.lanes();
  const Ref want = failure.subject.reference.lanes[value % failure.lanes()].want;
  Reads reads(failure, position);
  reads.visit(want);

  // A buffer on the left is meant to change.
  Strings passed_over;
  for (const Ref node : nodes_under(nodes_of(claim.left))) {
    if (node->op == Op::load) passed_over.push_back(node->contents->name);
  }
  const auto passes_with = [&](const ContentsPtr& before, const ContentsPtr& after) {
    Replacements later;
    for (const Ref node : nodes_under({want})) {
      if (node->contents == before) later[node] = graph.load(after, node->index(), node->leaf());
    }
    const Sample sample = failure.sample(value);
    const Number instead{sample.want.type, failure.evaluate_at(position, {substitute(graph, want, later)})[0]};
    return std::fabs(instead.as_real() - sample.got.as_real()) <= sample.high - sample.low;
  };

  Strings notes;
  for (const Ref load : reads.loads) {
    const std::string& name = load->contents->name;
    if (contains(passed_over, name) || load->contents->is_reference) continue;
    const ContentsPtr after = scope.contents(name, Moment::after);
    if (after == load->contents) continue;
    const Loaded before = load_at(failure, position, load);
    const Number now = after->layout.read(after->focus(before.index, 1), before.leaf);
    if (now == before.value) continue;
    passed_over.push_back(name);
    notes.push_back(
        fmt::format("the reference read {} as it was before the run, and {} has since changed from {} to {}{}", name,
                    before.element, before.value.text(), now.text(),
                    passes_with(load->contents, after) ? fmt::format("; write after.{} if that is meant", name) : ""));
  }
  return notes;
}

}  // namespace clrun
