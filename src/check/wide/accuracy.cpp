#include "check/wide/accuracy.hpp"

#include <algorithm>

#include "check/wide/jumps.hpp"

namespace clrun::wide {
namespace {

/// Whoever asks for a double or a long wants more digits than a float has.
bool wants_all_digits(const Inquiry& inquiry, const Value& value) {
  if (inquiry.check.precision == Scalar::f64) return true;
  return inquiry.subject.claim.target ? info(inquiry.sides_of(value).type).size == sizeof(double)
                                      : inquiry.subject.reference.behaviour.format == Scalar::f64;
}

/// Whether some values lie on the very edge of a jump that the reference does not share. Such a tie is no chance: a
/// float counts the turns of a loop, or stands for an index.
bool has_own_ties(Inquiry& inquiry, const Values& in_double) {
  const auto jumps = [&](const Value& value, double from, double to) {
    return std::fabs(Value::difference(from, to)) >= std::min(1.0, inquiry.most_lost(value));
  };
  if (!inquiry.traits.has_jumps) return false;
  bool kernel_jumps = false;
  for (const int salt : {0, 1}) {
    const Values moved = inquiry.varied({Variation::Kind::double_noise, salt}, in_double);
    for (size_t i = 0; i < moved.size(); ++i) {
      if (inquiry.has_reference && jumps(moved[i], in_double[i].want, moved[i].want)) return false;
      kernel_jumps |= jumps(moved[i], in_double[i].got, moved[i].got);
    }
  }
  return kernel_jumps;
}

/// Those of some values that may not be on the other side of a tie. An expression allows either side unless it is exact
/// there. Of another reference that is not known, and it gets the doubt only for integers, such as pixels.
Values held_to_ties(const Inquiry& inquiry, Values values) {
  std::erase_if(values,
                [&](const Value& value) { return inquiry.has_reference && !inquiry.sides_of(value).is_real(); });
  return values;
}

}  // namespace

KernelAccuracy measure_accuracy(Inquiry& inquiry) {
  const Bitmap& wrong = inquiry.comparison.wrong();
  const auto is_real = [&](const Value& value) { return inquiry.sides_of(value).is_real(); };
  const auto allowed = [&](const Value& value) {
    return is_real(value) && !wants_all_digits(inquiry, value) ? inquiry.most_lost(value) : 0;
  };
  KernelAccuracy accuracy;
  const auto note_loss = [&](const Value& value, double rounding) {
    if (is_real(value)) accuracy.loss = std::max(accuracy.loss, std::fabs(rounding) / inquiry.size_of(value));
  };
  // The sample, and the values that are worst among the rest, show what rounding costs.
  const Excess rough = values_beyond(inquiry.subject, [&](const Value& value) {
    return is_real(value) ? 2 * unit_roundoff(Scalar::f32) * inquiry.scales.of(value) : INFINITY;
  });
  accuracy.is_accurate_everywhere = true;
  for (const Values* values : {&inquiry.scales.sample, &rough.worst}) {
    const std::vector<double> roundings = inquiry.rounding_of(*values);
    for (size_t i = 0; i < values->size(); ++i) {
      const bool is_accurate = std::fabs(roundings[i]) <= inquiry.most_lost((*values)[i]);
      if (is_accurate) note_loss((*values)[i], roundings[i]);
      accuracy.is_accurate_everywhere &= is_accurate;
    }
  }
  if (inquiry.has_passed) return accuracy;

  accuracy.lost_when_small =
      values_beyond(inquiry.subject, [&](const Value& value) {
        const bool is_small = is_real(value) && wrong.test(value.number) && std::fabs(value.off()) <= allowed(value);
        return is_small ? std::fabs(value.want) / 4 : INFINITY;
      }).count;

  const Excess far = values_beyond(
      inquiry.subject, [&](const Value& value) { return wrong.test(value.number) ? allowed(value) : INFINITY; });
  const std::vector<double> roundings = inquiry.rounding_of(far.worst);
  const bool is_exact_work = inquiry.has_reference && inquiry.traits.is_integer_work;
  Values undecided;
  std::vector<double> offsets;
  const auto spoil = [&](const Value& value, double rounding) {
    accuracy.worst.push_back(value);
    note_loss(value, rounding);
  };
  for (size_t i = 0; i < far.worst.size(); ++i) {
    const Value& value = far.worst[i];
    accuracy.rounded += is_real(value) ? 0U : 1U;
    if (!is_exact_work && std::fabs(roundings[i]) <= allowed(value)) continue;
    if (is_exact_work || wants_all_digits(inquiry, value) || std::isinf(roundings[i])) {
      spoil(value, roundings[i]);
    } else {
      undecided.push_back(value);
      offsets.push_back(roundings[i]);
    }
  }
  if (const Values held = held_to_ties(inquiry, far.worst);
      accuracy.worst.size() <= inquiry.outliers() && !held.empty() &&
      has_own_ties(inquiry, values_again(inquiry.in_double().subject, held))) {
    accuracy.misses_ties = true;
    accuracy.worst = held;
  }
  if (accuracy.worst.size() <= inquiry.outliers() && !undecided.empty()) {
    const Values in_double = values_again(inquiry.in_double().subject, undecided);
    for (const size_t i : unexplained_by_jumps(inquiry, in_double, offsets)) spoil(undecided[i], offsets[i]);
  }
  std::ranges::sort(accuracy.worst, {}, &Value::number);
  // Those that were too many to keep are no worse than the others.
  accuracy.spoilt = accuracy.worst.size() * far.count / std::max<size_t>(far.worst.size(), 1);
  accuracy.rounded = accuracy.rounded * far.count / std::max<size_t>(far.worst.size(), 1);
  return accuracy;
}

bool rounds_to_half(Inquiry& inquiry) {
  const Values exact = values_again(inquiry.in_double().subject, inquiry.scales.sample);
  const Values rounded = inquiry.varied(
      {.kind = Variation::Kind::rounded_sites, .end = inquiry.copy.sites(), .widest = Scalar::f16}, exact);
  return !std::ranges::equal(exact, rounded, [&](const Value& one, const Value& other) {
    return std::fabs(Value::difference(one.got, other.got)) <= unit_roundoff(Scalar::f32) * inquiry.scales.of(one);
  });
}

std::string place_of_loss(Inquiry& inquiry, const Values& spoilt) {
  const Values exact = values_again(inquiry.in_double().subject, spoilt);
  const std::vector<double> roundings = inquiry.rounding_of(spoilt);
  const auto loses_them = [&](int first, int end) {
    const Values rounded = inquiry.varied({.kind = Variation::Kind::rounded_sites, .first = first, .end = end}, exact);
    size_t lost = 0;
    for (size_t i = 0; i < exact.size(); ++i) {
      const double movement = std::fabs(Value::difference(rounded[i].off(), exact[i].off()));
      lost += movement >= std::min(std::fabs(roundings[i]), inquiry.scales.of(exact[i])) / 16 ? 1U : 0U;
    }
    return 4 * lost > exact.size();
  };
  const int sites = inquiry.copy.sites();
  if (!loses_them(0, sites)) return "";

  // An overflow spoils all that follows, so the first place is the one. Terms that cancel magnify all that came before,
  // so there it is the last.
  const bool overflows = std::ranges::any_of(roundings, [](double rounding) { return std::isinf(rounding); });
  int low = 0;
  for (int high = sites; high - low > 1;) {
    const int middle = (low + high) / 2;
    const bool is_from_middle = overflows ? !loses_them(0, middle) : loses_them(middle, sites);
    (is_from_middle ? low : high) = middle;
  }
  return inquiry.copy.site(low);
}

}  // namespace clrun::wide
