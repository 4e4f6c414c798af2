#include "check/describe.hpp"

#include <algorithm>
#include <unordered_set>

namespace clrun {
namespace {

constexpr size_t most_inputs = 9;

/// The loads that a value is made of at one position. Those in a branch not taken are left out, and for those in a
/// reduction the first term stands.
class Reads {
 public:
  Reads(Comparison& comparison, size_t position) : comparison_(comparison), position_(position) {}

  void visit(Ref node) {
    if (!seen_.insert(node).second || loads.size() > most_inputs || node->op == Op::loop) return;
    if (node->op == Op::reduce || node->op == Op::nth) {
      const Reduction over = Reduction::of(node);
      const std::vector<Cell> ends = comparison_.evaluate_at(position_, {over.first, over.end});
      Replacements first_term{{over.variable, comparison_.graph().integer(ends[0])}};
      if (ends[0] < ends[1]) visit(substitute(comparison_.graph(), over.body, first_term));
      partial |= ends[0] + 1 < ends[1];
    } else if (node->is(Role::select)) {
      visit(node->args[0]);
      visit(node->args[comparison_.evaluate_at(position_, {node->args[0]})[0] != 0 ? 1 : 2]);
    } else if (node->op == Op::load) {
      visit(node->args[0]);
      loads.push_back(node);
    } else {
      for (const Ref arg : node->op == Op::apply
                               ? node->args
                               : Refs(node->args.begin(), node->args.begin() + (node->args.empty() ? 0 : 1)))
        visit(arg);
    }
  }

  Refs loads;
  bool partial = false;

 private:
  Comparison& comparison_;
  size_t position_;
  std::unordered_set<Ref> seen_;
};

struct Loaded {
  std::string element;
  Number value;
  size_t index;
  size_t leaf;
};

Loaded load_at(Comparison& comparison, size_t position, Ref load) {
  const std::vector<Cell> cells = comparison.evaluate_at(position, {load, load->args[0], load->args[1]});
  const Layout& layout = load->contents->layout;
  const auto index = static_cast<size_t>(cells[1]);
  const auto leaf = static_cast<size_t>(cells[2]);
  return {load->contents->name + layout.subscript(index) + layout.type().leaves()[leaf].path,
          {load->type, cells[0]},
          index,
          leaf};
}

std::string element_text(Comparison& comparison, size_t position, size_t lane) {
  const Claim& claim = comparison.claim();
  if (claim.target) return load_at(comparison, position, claim.left[lane].node).element;
  Names parts;
  for (const Claim::Index& index : claim.indices)
    parts.push_back(fmt::format("{} = {}", index.name, comparison.evaluate_at(position, {index.value})[0]));
  if (comparison.lanes() > 1) parts.push_back(fmt::format("lane {}", lane));
  return parts.empty() ? "the value" : "at " + join(parts);
}

std::string allowance_text(const Sample& sample, const Tolerance& tolerance) {
  const double want = sample.want.as_real();
  const double allowance = std::max(want - sample.low, sample.high - want);
  // At a boundary, the other outcome lies on one side only.
  if (allowance > 1e-37 && std::min(want - sample.low, sample.high - want) < allowance / 4)
    return fmt::format("(or {:.9g} to {:.9g})", sample.low, sample.high);
  Names amounts;
  if (allowance > 1e-37) amounts.push_back(fmt::format("{:.2g}", allowance));
  if (tolerance.ulp.value_or(0) > 0 && is_float(sample.want.type))
    amounts.push_back(fmt::format("{} ulp", *tolerance.ulp));
  return amounts.empty() ? "" : "+- " + join(amounts, " or ");
}

}  // namespace

Mismatch describe_mismatch(Comparison& comparison, size_t value, const Tolerance& tolerance) {
  const Claim& claim = comparison.claim();
  const size_t position = value / comparison.lanes();
  const size_t lane = value % comparison.lanes();
  const Sample sample = comparison.sample(value);
  Mismatch mismatch{element_text(comparison, position, lane),
                    sample.got.text(),
                    sample.want.text(),
                    allowance_text(sample, tolerance),
                    {}};
  if (claim.right.empty()) mismatch = {mismatch.element, "false", "true", "", {}};
  if (comparison.is_unwritten(value)) mismatch.got.clear();
  if (claim.target && info(sample.want.type).kind == 'i' &&
      wrap(sample.want.cell, sample.want.type) != sample.want.cell) {
    mismatch.wanted += fmt::format(" (which does not fit in {})", info(sample.want.type).name);
  }

  Reads reads(comparison, position);
  if (!claim.target) reads.visit(claim.left[lane].node);
  if (!claim.right.empty()) reads.visit(claim.right[lane].node);
  for (const Ref load : std::span(reads.loads).first(std::min(most_inputs, reads.loads.size()))) {
    const Loaded loaded = load_at(comparison, position, load);
    const std::string text = fmt::format("{} = {}", loaded.element, loaded.value.text());
    if (!contains(mismatch.inputs, text)) mismatch.inputs.push_back(text);
  }
  if (!reads.loads.empty() && (reads.partial || reads.loads.size() > most_inputs)) mismatch.inputs.emplace_back("...");
  return mismatch;
}

Names note_changed_inputs(Comparison& comparison, size_t position, const Scope& scope) {
  const Claim& claim = comparison.claim();
  Reads reads(comparison, position);
  for (const Lane& lane : claim.right) reads.visit(lane.node);
  Names notes;
  Names noted;
  for (const Ref load : reads.loads) {
    const std::string& name = load->contents->name;
    if (contains(noted, name)) continue;
    const ContentsPtr after = scope.contents(name, Moment::after);
    if (after == load->contents) continue;
    const Loaded before = load_at(comparison, position, load);
    const Number now = after->layout.read(after->focus(before.index, 1), before.leaf);
    if (now == before.value) continue;
    noted.push_back(name);
    const bool in_place = claim.target && claim.target->contents->name == name;
    notes.push_back(
        fmt::format("the reference read {} as it was before the run, and {} has since changed from {} to {}{}", name,
                    before.element, before.value.text(), now.text(),
                    in_place ? "" : fmt::format("; write after.{} if that is meant", name)));
  }
  return notes;
}

}  // namespace clrun
