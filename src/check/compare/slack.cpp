#include "check/compare/slack.hpp"

#include <algorithm>

#include "check/allowance/envelope.hpp"

namespace clrun {

Slack::Slack(const Subject& subject) : subject_(subject), surely_compared_(subject.claim.where) {
  if (!surely_compared_->is_constant())
    surely_compared_ = Envelope(subject.graph(), subject.model, {runs::rounding, runs::noisy}).low(surely_compared_);
}

/// `outputs` has `each` nodes for every lane. This gives those of its own lane for every doubt.
std::vector<Cell> Slack::values_at(std::span<const Doubt> doubts, const Refs& outputs, size_t each) const {
  const size_t lanes = subject_.lanes();
  Rows rows;
  for (const Doubt& doubt : doubts) rows.add(doubt.value / lanes);
  const std::vector<Cell> cells = subject_.evaluator.values_at(subject_.claim.space, outputs, rows.positions);
  std::vector<Cell> picked;
  for (size_t i = 0; i < doubts.size(); ++i)
    std::copy_n(&cells[(rows.of_value[i] * lanes + doubts[i].value % lanes) * each], each, std::back_inserter(picked));
  return picked;
}

std::vector<size_t> Slack::take_out_uncertain(std::vector<Doubt>& doubts) const {
  std::vector<size_t> uncertain;
  if (surely_compared_ == subject_.claim.where || doubts.empty()) return uncertain;
  const std::vector<Cell> sure = values_at(doubts, Refs(subject_.lanes(), surely_compared_), 1);
  size_t kept = 0;
  for (size_t i = 0; i < doubts.size(); ++i) {
    if (sure[i] == 0) uncertain.push_back(doubts[i].value);
    if (sure[i] != 0) doubts[kept++] = doubts[i];
  }
  doubts.resize(kept);
  return uncertain;
}

std::vector<size_t> Slack::ease_left_sides(std::vector<Doubt>& doubts, int64_t excused, double cost_of_position) const {
  Graph& graph = subject_.graph();
  Envelope rounded(graph, subject_.model, {runs::rounding});
  Envelope noisy(graph, subject_.model, {runs::rounding, runs::noisy});
  Refs eased;
  bool moves = false;
  for (const Sides& sides : subject_.reference.lanes) {
    for (Envelope* envelope : {&rounded, &noisy}) {
      const Ref low = sides.is_real() ? sides.got : envelope->low(sides.got);
      const Ref high = sides.is_real() ? sides.got : envelope->high(sides.got);
      eased.push_back(low == high ? sides.got : graph.min(graph.max(sides.want, low), high));
      moves |= low != high;
    }
  }

  // Each value takes all the runs, so a wrong kernel is not followed to the end.
  constexpr double work_of_a_piece = 1 << 26;
  const size_t piece =
      std::max<size_t>(16, static_cast<size_t>(work_of_a_piece / (runs::noisy.count * cost_of_position)));
  std::vector<size_t> stretched;
  for (size_t first = 0; moves && first < doubts.size() && excused >= 0; first += piece) {
    const std::span<Doubt> some = std::span(doubts).subspan(first, std::min(piece, doubts.size() - first));
    const std::vector<Cell> cells = values_at(some, eased, 2);
    for (size_t i = 0; i < some.size(); ++i) {
      some[i].got = cells[2 * i + 1];
      if (some[i].got != cells[2 * i]) stretched.push_back(some[i].value);
      if (some[i].got != some[i].want && subject_.reference.behaviour.is_exact) --excused;
    }
  }
  return stretched;
}

}  // namespace clrun
