#include "check/wide/opinion.hpp"

#include <algorithm>

#include "check/tolerance/thresholds.hpp"

namespace clrun::wide {
namespace {

/// A check of so many operations takes about as long as a build. A larger one is made twice only with cause.
constexpr double work_of_a_small_check = 1 << 27;

bool is_large(const Inquiry& inquiry) {
  const PreparedCheck& subject = inquiry.subject;
  constexpr double work_of_a_value = 32;
  return subject.evaluator.work() + subject.reference.fixed_cost() +
             (work_of_a_value + inquiry.comparison.cost_of_position() + inquiry.scales.terms) *
                 subject.claim.space.volume() >
         work_of_a_small_check;
}

/// Whether the errors of the sample lean one way, by more than the same formula may.
bool has_bias(const Inquiry& inquiry, size_t lane) {
  const auto leans = [&](bool as_a_factor) {
    double count = 0;
    double total = 0;
    double squares = 0;
    for (const Value& value : inquiry.scales.sample) {
      if (value.number % inquiry.subject.lanes() != lane || !std::isfinite(value.off())) continue;
      const double part = (as_a_factor && value.want < 0 ? -value.off() : value.off()) / inquiry.scales.of(value);
      ++count;
      total += part;
      squares += part * part;
    }
    return std::fabs(total) > std::max(3 * std::sqrt(squares), count * inquiry.scales.resolution(lane) / 2);
  };
  return leans(true) || leans(false);
}

bool could_hide_a_fault(Inquiry& inquiry) {
  const Scales& scales = inquiry.scales;
  const Findings& findings = inquiry.findings;
  const double unit = unit_roundoff(Scalar::f32);
  if (findings.rounded + findings.undecided > 0) return true;
  const bool needs_cause = !inquiry.has_reference && is_large(inquiry);
  bool has_wide_tolerance = false;
  for (size_t lane = 0; lane < inquiry.subject.lanes(); ++lane) {
    const Sides& sides = inquiry.subject.reference.lanes[lane];
    const double tolerance = inquiry.comparison.sample().usual_tolerances[lane];
    if (!sides.is_real() || inquiry.subject.reference.behaviour.format == Scalar::f64 ||
        tolerance <= 2 * scales.resolution(lane))
      continue;
    const double error = findings.largest_error / scales.typical(lane) + 2 * unit;
    if (needs_cause) {
      constexpr double seen_terms = 16;
      if (seen_terms * error * scales.terms > 1 || scales.change({lane}) < 1 || has_bias(inquiry, lane)) return true;
      continue;
    }
    // The results themselves are too coarse to show a fault, or so few that rounding may have cancelled one.
    if (scales.resolution(lane) < 2 * unit || sides.type < Scalar::f32 || findings.compared < thresholds::few_values)
      return true;
    has_wide_tolerance |= error > scales.resolution(lane);
  }
  return has_wide_tolerance && values_beyond(inquiry.subject, [&](const Value& value) {
                                 return scales.resolution(value.number % inquiry.subject.lanes()) * scales.of(value);
                               }).count > 0;
}

bool could_be_rounding(Inquiry& inquiry) {
  const bool are_most_wrong = 2 * inquiry.findings.wrong > inquiry.findings.compared;
  if (inquiry.has_reference || (inquiry.subject.reference.behaviour.decides && !are_most_wrong)) return true;
  constexpr size_t looked_at = 256;
  const Values misses = values_at(inquiry.subject, some_of(inquiry.comparison.wrong(), looked_at));
  const auto is_far = [&](const Value& value) {
    const Sides& sides = inquiry.sides_of(value);
    return std::fabs(value.off()) >
           thresholds::most_lost_in_half * inquiry.scales.of(value) + (sides.is_real() ? sides.step : 1);
  };
  return static_cast<size_t>(std::ranges::count_if(misses, is_far)) <= inquiry.outliers();
}

int digits_of(Scalar format) { return format == Scalar::f16 ? 3 : 7; }

int digits_lost(const Inquiry& inquiry, double loss) {
  const double digits = digits_of(inquiry.traits.narrowest);
  return static_cast<int>(std::clamp(std::round(digits + std::log10(loss)), 0.0, digits));
}

/// "4e-6"
std::string rough_figure(double figure) {
  std::string text = fmt::format("{:.2g}", figure);
  if (const size_t at = text.find("e-0"); at != std::string::npos) text.erase(at + 2, 1);
  return text;
}

std::string words_for_same(const Inquiry& inquiry, const Opinion& opinion) {
  const std::string_view limit = !opinion.formula.roughness.empty()  ? " within the tolerance"
                                 : opinion.formula.is_held_to_floats ? " to the digits that the reference has"
                                                                     : "";
  if (std::ranges::none_of(inquiry.subject.reference.lanes, &Sides::is_real))
    return fmt::format("the same formula{}; rounding decides the values that differ", limit);
  const int lost = digits_lost(inquiry, opinion.accuracy.loss);
  const int digits = digits_of(inquiry.traits.narrowest);
  if (inquiry.has_passed && !opinion.accuracy.is_accurate_everywhere)
    return fmt::format("the same formula{}; some values are far off by rounding, as the reference allows", limit);
  const uint64_t small = opinion.accuracy.lost_when_small;
  return fmt::format("the same formula{}; rounding costs {} of {} digits{}", limit,
                     lost == 0 ? "none" : std::to_string(lost), digits,
                     small == 0 ? "" : fmt::format(", and all in {}", counted(small, "small value")));
}

std::string words_for_inaccurate(Inquiry& inquiry, const KernelAccuracy& accuracy, bool explains) {
  if (accuracy.misses_ties)
    return "rounding puts it on the other side of a tie: look for a float that counts, indexes or is cut to an integer";
  const std::string_view format = info(inquiry.traits.narrowest).name;
  const int lost = digits_lost(inquiry, accuracy.loss);
  const int digits = digits_of(inquiry.traits.narrowest);
  std::string words =
      fmt::format("the right formula, but it loses {} in {}",
                  lost == digits ? "every digit" : fmt::format("{} of {} digits", lost, digits), format);
  if (inquiry.check.precision == Scalar::f64)
    words = fmt::format(R"(the right formula, but it computes in {}, and "precision" is "double")", format);
  else if (info(inquiry.sides_of(accuracy.worst[0]).type).size == sizeof(double) && inquiry.subject.claim.target)
    words = fmt::format("the right formula, but a {} result needs more digits than {} has",
                        info(inquiry.sides_of(accuracy.worst[0]).type).name, format);
  else if (accuracy.loss == 0)
    words = fmt::format("the right formula, but {} has too few digits for these integers", format);
  const std::string place = explains ? place_of_loss(inquiry, accuracy.worst) : "";
  return place.empty() ? words : fmt::format("{}\n    the digits go at {}", words, place);
}

Opinion without_opinion(const Inquiry& inquiry, std::string_view reason) {
  return {Opinion::Kind::none, fmt::format("not compared in double, so the {} tolerance decides: {}",
                                           inquiry.has_reference ? "estimated" : "derived", reason)};
}

/// Whether a kernel that does not round could have failed because its reference does, at the ties of some integers.
bool could_be_ties_of_reference(const Inquiry& inquiry) {
  return inquiry.has_reference && !inquiry.has_passed && 2 * inquiry.findings.wrong <= inquiry.findings.compared &&
         std::ranges::all_of(inquiry.telling_values(), [&](const Value& value) {
           return !inquiry.sides_of(value).is_real() && std::fabs(value.off()) == 1;
         });
}

/// For a kernel that has no floats or halves.
Opinion opinion_of_reference(Inquiry& inquiry) {
  if (inquiry.traits.has_jumps || !could_be_ties_of_reference(inquiry)) return {};
  if (inquiry.traits.reference != CopyTraits::Reference::exact)
    return {Opinion::Kind::none, "the kernel does not round; a reference that uses floats may be off by 1 at a tie"};
  inquiry.in_double();
  inquiry.traits = inquiry.copy.traits();
  if (!inquiry.traits.reference_has_jumps) return {};
  Opinion opinion{Opinion::Kind::same_formula,
                  "the same formula; the reference's rounding decides the values that differ",
                  compare_formulas(inquiry)};
  opinion.accuracy.rounded = inquiry.findings.wrong;
  return opinion.formula.differing ? Opinion() : opinion;
}

Opinion form_opinion(Inquiry& inquiry, bool explains) {
  inquiry.traits = inquiry.copy.traits();
  if (inquiry.traits.narrowest == Scalar::f64) return opinion_of_reference(inquiry);
  const bool has_reals = std::ranges::any_of(inquiry.subject.reference.lanes, &Sides::is_real);
  if (const std::string reason = known_roughness(inquiry); has_reals && !can_tell_more(inquiry, reason))
    return without_opinion(inquiry, reason);
  // That also shows how the reference takes to doubles.
  inquiry.in_double();
  inquiry.traits = inquiry.copy.traits();
  const bool gives_halves = std::ranges::count(inquiry.subject.reference.lanes, Scalar::f16, &Sides::type) > 0;
  if (inquiry.traits.narrowest == Scalar::f16 && !gives_halves && !rounds_to_half(inquiry))
    inquiry.traits.narrowest = Scalar::f32;
  Opinion opinion{.kind = Opinion::Kind::another_formula, .words = "", .formula = compare_formulas(inquiry)};
  if (!has_reals) opinion.formula.roughness.clear();
  if (!can_tell_more(inquiry, opinion.formula.roughness)) return without_opinion(inquiry, opinion.formula.roughness);
  if (opinion.formula.differing) {
    const double difference = opinion.formula.difference;
    opinion.words = fmt::format("another formula: it still differs{} in double",
                                std::isfinite(difference) ? " by " + rough_figure(difference) : "");
    return opinion;
  }
  opinion.accuracy = measure_accuracy(inquiry);
  const bool is_accurate = opinion.accuracy.spoilt <= inquiry.outliers();
  opinion.kind = is_accurate ? Opinion::Kind::same_formula : Opinion::Kind::inaccurate;
  opinion.words =
      is_accurate ? words_for_same(inquiry, opinion) : words_for_inaccurate(inquiry, opinion.accuracy, explains);
  return opinion;
}

}  // namespace

bool may_be_asked(const PreparedCheck& subject, const Findings& findings) {
  if (!subject.is_derived() || subject.is_condition() || findings.compared == 0 || findings.unwritten > 0) return false;
  if (std::ranges::any_of(subject.reference.lanes, &Sides::is_real)) return true;
  return subject.claim.target && (!subject.reference.behaviour.is_exact || reads_reference(subject.claim));
}

bool could_change_verdict(Inquiry& inquiry) {
  return inquiry.has_passed ? could_hide_a_fault(inquiry) : could_be_rounding(inquiry);
}

Opinion opinion_of(Inquiry& inquiry, bool explains) {
  try {
    return form_opinion(inquiry, explains);
  } catch (const Error& error) {
    return without_opinion(inquiry, split(error.what(), '\n')[0]);
  }
}

}  // namespace clrun::wide
