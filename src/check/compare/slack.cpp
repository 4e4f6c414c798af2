#include "check/compare/slack.hpp"

#include <algorithm>

#include "check/tolerance/envelope.hpp"

namespace clrun {

Slack::Slack(const PreparedCheck& subject) : subject_(subject), surely_compared_(subject.claim.where) {
  if (!surely_compared_->is_constant())
    surely_compared_ = Envelope(subject.graph(), subject.model, {runs::rounding, runs::noisy}).low(surely_compared_);
}

/// `outputs` has `each` nodes for every lane. This gives those of its own lane for every pair.
std::vector<Cell> Slack::values_at(std::span<const ValuePair> pairs, const Refs& outputs, size_t each) const {
  const size_t lanes = subject_.lanes();
  Rows rows;
  for (const ValuePair& pair : pairs) rows.add(pair.value / lanes);
  const std::vector<Cell> cells = subject_.evaluator.values_at(subject_.claim.space, outputs, rows.positions);
  std::vector<Cell> picked;
  for (size_t i = 0; i < pairs.size(); ++i)
    std::copy_n(&cells[(rows.of_value[i] * lanes + pairs[i].value % lanes) * each], each, std::back_inserter(picked));
  return picked;
}

std::vector<size_t> Slack::take_out_uncertain(std::vector<ValuePair>& pairs) const {
  std::vector<size_t> uncertain;
  if (surely_compared_ == subject_.claim.where || pairs.empty()) return uncertain;
  const std::vector<Cell> sure = values_at(pairs, Refs(subject_.lanes(), surely_compared_), 1);
  size_t kept = 0;
  for (size_t i = 0; i < pairs.size(); ++i) {
    if (sure[i] == 0) uncertain.push_back(pairs[i].value);
    if (sure[i] != 0) pairs[kept++] = pairs[i];
  }
  pairs.resize(kept);
  return uncertain;
}

std::vector<size_t> Slack::ease_left_sides(std::vector<ValuePair>& pairs, int64_t excused,
                                           double cost_of_position) const {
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
  for (size_t first = 0; moves && first < pairs.size() && excused >= 0; first += piece) {
    const std::span<ValuePair> some = std::span(pairs).subspan(first, std::min(piece, pairs.size() - first));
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
