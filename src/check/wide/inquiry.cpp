#include "check/wide/inquiry.hpp"

#include <algorithm>

#include "check/tolerance/thresholds.hpp"

namespace clrun::wide {
namespace {

/// Only values are wanted of it, and for those a float's tolerances let the device help.
const KernelMath for_values{Scalar::f32, {}};

}  // namespace

Inquiry::Inquiry(const Check& made, const Scope& scope, Comparison& in_float, const Findings& found,
                 CopyInDouble& its_copy, BackEnds* back_ends)
    : check(made),
      comparison(in_float),
      subject(in_float.subject()),
      findings(found),
      copy(its_copy),
      has_passed(found.is_excused_by(subject.outliers)),
      has_reference(reads_reference(subject.claim)),
      scales(in_float, found, scope),
      back_ends_(back_ends) {}

Preparation& Inquiry::in_double() {
  if (in_double_) return *in_double_;
  in_double_ = std::make_unique<Preparation>(check, copy.scope({}), for_values, back_ends_);
  if (in_double_->claim.space.shape() != subject.claim.space.shape()) refuse("the check then has another range");
  return *in_double_;
}

std::unique_ptr<Preparation> Inquiry::for_doubles() {
  return std::make_unique<Preparation>(check, copy.scope({}), KernelMath{Scalar::f64, {}}, nullptr);
}

Values Inquiry::varied(Variation variation, const Values& values) {
  for (const Ref node :
       variation.kind == Variation::Kind::moved_constants ? nodes_under(subject.claim.roots()) : Refs()) {
    if (node->op == Op::load && !node->contents->is_result) add_once(variation.exact_inputs, node->contents->name);
  }
  const bool is_about_rounding =
      variation.kind == Variation::Kind::float_noise || variation.kind == Variation::Kind::rounded_sites;
  const bool moves_wants =
      std::ranges::any_of(nodes_of(subject.claim.right), &Node::reads_result) || (has_reference && !is_about_rounding);
  Check again = check;
  if (!moves_wants) again.repeat.reset();
  const Preparation run(again, copy.scope(variation), for_values, back_ends_);
  if (run.claim.space.shape() != subject.claim.space.shape()) refuse("the range of the check depends on rounding");
  return values_again(run.subject, values, !moves_wants);
}

Values Inquiry::telling_values() const {
  constexpr size_t misses_looked_at = 4096;
  return has_passed ? scales.sample : values_at(subject, some_of(comparison.wrong(), misses_looked_at));
}

std::vector<double> Inquiry::rounding_of(const Values& in_float) {
  // An expression is exact on the very inputs that the kernel had. The copy may have drifted from those.
  const Values exact = has_reference ? values_again(in_double().subject, in_float, true) : in_float;
  std::vector<double> roundings;
  for (size_t i = 0; i < in_float.size(); ++i)
    roundings.push_back(Value::difference(in_float[i].got, has_reference ? exact[i].got : exact[i].want));
  return roundings;
}

double Inquiry::size_of(const Value& value) const {
  // Step by step, the rounding of a pulse spreads to where the values are nearly 0.
  return std::max(scales.of(value), traits.launches >= thresholds::launches_that_spread ? scales.peak(value) / 64 : 0);
}

double Inquiry::most_lost(const Value& value) const {
  const Sides& sides = sides_of(value);
  const bool has_halves = traits.narrowest == Scalar::f16;
  const double part = has_halves                   ? thresholds::most_lost_in_half
                      : traits.has_rough_functions ? thresholds::most_lost_roughly
                                                   : thresholds::most_lost;
  const double of_store = thresholds::units_for_a_launch * static_cast<double>(traits.launches) *
                          unit_roundoff(has_halves ? Scalar::f16 : Scalar::f32);
  return std::min(part, part * scales.change(value) + of_store) * size_of(value) + sides.step;
}

}  // namespace clrun::wide
