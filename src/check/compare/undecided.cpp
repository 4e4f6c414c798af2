#include "check/compare/undecided.hpp"

#include "check/tolerance/thresholds.hpp"

namespace clrun {

void Undecided::add(size_t value) {
  if (!values_) values_.emplace(subject_.claim.space.size() * subject_.lanes());
  values_->set(value);
}

void Undecided::add_sampled(const CheckSample& sample) {
  for (size_t i = 0; i < sample.values.size(); ++i) {
    if (sample.undecided[i] && sample.is_complete) add(sample.values[i].value);
  }
  if (sample.is_complete || subject_.is_derived()) return;
  for (size_t lane = 0; lane < subject_.lanes(); ++lane) {
    // Against its size, no value's tolerance is wider than that of one as large as the yardstick.
    const StatedTolerance& tolerance = subject_.tolerances[lane];
    const double yardstick = sample.yardsticks[lane];
    const Scalar type = subject_.reference.lanes[lane].type;
    const double ulp = tolerance.ulp.value_or(0);
    const double relative = tolerance.rel.value_or(0) + (is_float(type) ? 2 * ulp * unit_roundoff(type) : 0);
    const double absolute = tolerance.abs.value_or(0) + (is_float(type) ? 0 : ulp);
    if (relative + (absolute == 0 ? 0 : absolute / yardstick) > thresholds::widest_decided)
      return add_too_widely_tolerated(sample);
  }
}

void Undecided::add_too_widely_tolerated(const CheckSample& sample) {
  Graph& graph = subject_.graph();
  const Claim& claim = subject_.claim;
  const size_t lanes = subject_.lanes();
  Refs wide;
  for (size_t lane = 0; lane < lanes; ++lane) {
    const Sides& sides = subject_.reference.lanes[lane];
    const Ref scale = graph.max(graph.abs(graph.to_real(sides.want, sides.type)), graph.real(sample.yardsticks[lane]));
    const Ref widest = graph.multiply(graph.real(thresholds::widest_decided), scale);
    const Ref is_wide = graph.less(widest, subject_.tolerances[lane].width(graph, sides));
    const Ref is_number = graph.apply("isfinite", {graph.to_real(sides.want, sides.type)});
    wide.push_back(
        graph.both(graph.both(claim.where, is_number), graph.both(graph.less(graph.real(0), scale), is_wide)));
  }
  if (!values_) values_.emplace(claim.space.size() * lanes);
  subject_.evaluator.compile(claim.space, wide, Faults::ignore).run(0, claim.space.size(), [&](const Block& block) {
    for (size_t lane = 0; lane < lanes; ++lane) {
      const Cell* marks = block[lane];
      for (size_t i = 0; i < block.count; ++i) {
        if (marks[i] != 0) values_->set(block.position(i) * lanes + lane);
      }
    }
  });
}

uint64_t Undecided::count_without(const Bitmap& wrong, const Bitmap& rounded) const {
  uint64_t count = 0;
  for (size_t value = values_ ? values_->next(0) : wrong.size(); value < wrong.size(); value = values_->next(value + 1))
    count += wrong.test(value) || rounded.test(value) ? 0U : 1U;
  return count;
}

}  // namespace clrun
