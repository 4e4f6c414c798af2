#include "check/wide/scales.hpp"

#include <algorithm>

#include "check/tolerance/sums.hpp"
#include "check/tolerance/thresholds.hpp"

namespace clrun::wide {

bool reads_reference(const Claim& claim) {
  return std::ranges::any_of(nodes_under(claim.roots()),
                             [](Ref node) { return node->op == Op::load && node->contents->is_reference; });
}

Scales::Scales(Comparison& comparison, const Findings& findings, const Scope& scope) {
  const PreparedCheck& subject = comparison.subject();
  const Claim& claim = subject.claim;
  const CheckSample& sampled = comparison.sample();
  std::vector<size_t> numbers;
  for (const ValuePair& pair : sampled.values) numbers.push_back(pair.value);
  sample = values_at(subject, numbers);
  for (size_t lane = 0; lane < subject.lanes(); ++lane)
    lanes_.push_back({std::max(sampled.yardsticks[lane], smallest_normal(Scalar::f32))});

  for (const Value& value : sample) {
    double& peak = lanes_[value.number % lanes_.size()].peak;
    if (std::fabs(value.want) < thresholds::sentinel) peak = std::max(peak, std::fabs(value.want));
  }

  terms = most_terms(claim);
  const bool hides_its_sums = reads_reference(claim);
  for (const std::string& name : scope.buffers) {
    const ContentsPtr before = scope.contents(name, Moment::before);
    if (!before) continue;
    if (hides_its_sums)
      terms = std::max(terms, static_cast<double>(before->layout.values()) / static_cast<double>(findings.compared));
    if (claim.target && before->layout.text() == claim.target->contents->layout.text())
      measure_change(subject, sampled.positions, before);
  }
}

void Scales::measure_change(const PreparedCheck& subject, const std::vector<size_t>& positions,
                            const ContentsPtr& before) {
  Graph& graph = subject.graph();
  for (size_t lane = 0; lane < lanes_.size(); ++lane) {
    const Ref target = subject.claim.left[lane].node;
    if (!target->real || target->op != Op::load) continue;
    const std::vector<Cell> olds = subject.evaluator.values_at(
        subject.claim.space, {graph.load(before, target->index(), target->leaf())}, positions);
    std::vector<double> changes;
    for (size_t i = 0; i < olds.size(); ++i)
      changes.push_back(std::fabs(sample[i * lanes_.size() + lane].want - real_of(olds[i])));
    const double part = typical_of(changes) / lanes_[lane].typical;
    if (before->name == subject.claim.target->contents->name) lanes_[lane].change_in_place = part;
    if (part > 0 && part < thresholds::small_change) lanes_[lane].change = std::min(lanes_[lane].change, part);
  }
}

bool Scales::has_small_change() const {
  return std::ranges::any_of(lanes_, [](const OfLane& lane) { return lane.change < 1; });
}

double Scales::resolution(size_t lane) const {
  const double usual = thresholds::same_formula_units * unit_roundoff(Scalar::f32);
  const double of_change = usual * std::max(lanes_[lane].change, thresholds::smallest_change);
  return std::max(std::min(of_change, thresholds::part_of_a_term / terms), thresholds::finest_difference);
}

}  // namespace clrun::wide
