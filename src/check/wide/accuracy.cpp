#include "check/wide/accuracy.hpp"

#include <algorithm>

#include "check/tolerance/thresholds.hpp"
#include "check/wide/jumps.hpp"

namespace clrun::wide {
namespace {

/// Whoever asks for a double or a long wants more digits than a float has.
bool wants_all_digits(const Inquiry& inquiry, const Value& value) {
  if (inquiry.check.precision == Scalar::f64) return true;
  return inquiry.subject.claim.target ? info(inquiry.sides_of(value).type).size == sizeof(double)
                                      : inquiry.subject.reference.behaviour.format == Scalar::f64;
}

/// What rounding may cost a value that is beyond its tolerance.
double allowed_loss(const Inquiry& inquiry, const Value& value) {
  return inquiry.sides_of(value).is_real() && !wants_all_digits(inquiry, value) ? inquiry.most_lost(value) : 0;
}

Excess far_values(const Inquiry& inquiry) {
  return values_beyond(inquiry.subject, [&](const Value& value) {
    return inquiry.comparison.wrong().test(value.number) ? allowed_loss(inquiry, value) : INFINITY;
  });
}

void note_loss(const Inquiry& inquiry, const Value& value, double rounding, KernelAccuracy& accuracy) {
  if (inquiry.sides_of(value).is_real())
    accuracy.loss = std::max(accuracy.loss, std::fabs(rounding) / inquiry.size_of(value));
}

/// The sample, and the values that are worst among the rest, show what rounding costs.
void measure_loss(Inquiry& inquiry, KernelAccuracy& accuracy) {
  const Excess rough = values_beyond(inquiry.subject, [&](const Value& value) {
    return inquiry.sides_of(value).is_real() ? 2 * unit_roundoff(Scalar::f32) * inquiry.scales.of(value) : INFINITY;
  });
  accuracy.is_accurate_everywhere = true;
  for (const Values* values : {&inquiry.scales.sample, &rough.worst}) {
    const std::vector<double> roundings = inquiry.rounding_of(*values);
    for (size_t i = 0; i < values->size(); ++i) {
      const bool is_accurate = std::fabs(roundings[i]) <= inquiry.most_lost((*values)[i]);
      if (is_accurate) note_loss(inquiry, (*values)[i], roundings[i], accuracy);
      accuracy.is_accurate_everywhere &= is_accurate;
    }
  }
}

uint64_t count_lost_when_small(const Inquiry& inquiry) {
  const auto own_digits = [&](const Value& value) {
    const bool is_excused =
        inquiry.comparison.wrong().test(value.number) && std::fabs(value.off()) <= allowed_loss(inquiry, value);
    return is_excused ? std::fabs(value.want) / 4 : INFINITY;
  };
  return values_beyond(inquiry.subject, own_digits).count;
}

/// Those of the far values that may not be on the other side of a tie. An expression allows either side unless it is
/// exact there. Of another reference that is not known. It gets the doubt for some whole numbers that are made from
/// fractions, such as pixels.
Values held_to_ties(const Inquiry& inquiry, const Excess& far) {
  const bool are_most = 2 * far.count > inquiry.findings.compared && far.count >= thresholds::few_values;
  Values held = far.worst;
  if (inquiry.has_reference && inquiry.traits.has_fractions && !are_most) {
    std::erase_if(held, [](const Value& value) {
      return value.got == std::floor(value.got) && value.want == std::floor(value.want);
    });
  }
  return held;
}

/// Those of some values that lie on the very edge of a jump that the reference does not share. Such a tie is no chance:
/// a float counts the turns of a loop, or stands for an index.
Values own_ties_among(Inquiry& inquiry, const Values& values) {
  if (!inquiry.traits.has_jumps || values.empty()) return {};
  const Values plain = values_again(inquiry.in_double().subject, values);
  constexpr int runs = 6, runs_for_many = 2;
  constexpr size_t many = 8;
  std::vector<bool> kernel_jumps(values.size()), reference_jumps(values.size());
  for (int salt = 0; salt < runs; ++salt) {
    const Values moved = inquiry.varied({Variation::Kind::double_noise, salt}, plain);
    for (size_t i = 0; i < values.size(); ++i) {
      const double jump = std::min(1.0, inquiry.most_lost(plain[i]));
      if (std::fabs(Value::difference(moved[i].got, plain[i].got)) >= jump) kernel_jumps[i] = true;
      if (std::fabs(Value::difference(moved[i].want, plain[i].want)) >= jump) reference_jumps[i] = true;
    }
    // Among so many, the first two runs would have shown a tie.
    if (values.size() > many && salt + 1 >= runs_for_many && std::ranges::count(kernel_jumps, true) == 0) break;
  }
  Values ties;
  for (size_t i = 0; i < values.size(); ++i) {
    if (kernel_jumps[i] && !(inquiry.has_reference && reference_jumps[i])) ties.push_back(values[i]);
  }
  // Among the many values that a chaotic loop moves in float, it moves a few in double too.
  return 16 * ties.size() >= values.size() ? ties : Values();
}

/// Whether the kernel's floats only stand in for integers. A reference that is no expression is then taken as exact.
bool is_integer_work(const Inquiry& inquiry) {
  const CopyTraits& traits = inquiry.traits;
  return inquiry.has_reference && !traits.has_fractions && !traits.calls_functions && !traits.compares_reals;
}

/// Finds those of the far values that neither the reference's rounding nor a jump excuses.
void find_spoilt(Inquiry& inquiry, const Excess& far, KernelAccuracy& accuracy) {
  const auto spoil = [&](const Value& value, double rounding) {
    accuracy.worst.push_back(value);
    note_loss(inquiry, value, rounding, accuracy);
  };
  const std::vector<double> roundings = inquiry.rounding_of(far.worst);
  Values undecided;
  std::vector<double> offsets;
  for (size_t i = 0; i < far.worst.size(); ++i) {
    const Value& value = far.worst[i];
    if (!is_integer_work(inquiry) && std::fabs(roundings[i]) <= allowed_loss(inquiry, value)) continue;
    if (is_integer_work(inquiry) || wants_all_digits(inquiry, value) || std::isinf(roundings[i])) {
      spoil(value, roundings[i]);
    } else {
      undecided.push_back(value);
      offsets.push_back(roundings[i]);
    }
  }
  if (accuracy.worst.size() > inquiry.outliers() || undecided.empty()) return;
  const Values in_double = values_again(inquiry.in_double().subject, undecided);
  for (const size_t i : unexplained_by_jumps(inquiry, in_double, offsets)) spoil(undecided[i], offsets[i]);
  std::ranges::sort(accuracy.worst, {}, &Value::number);
}

}  // namespace

KernelAccuracy measure_accuracy(Inquiry& inquiry) {
  KernelAccuracy accuracy;
  measure_loss(inquiry, accuracy);
  if (inquiry.has_passed) return accuracy;

  accuracy.lost_when_small = count_lost_when_small(inquiry);
  const Excess far = far_values(inquiry);
  Values ties = own_ties_among(inquiry, held_to_ties(inquiry, far));
  accuracy.misses_ties = ties.size() > inquiry.outliers();
  if (accuracy.misses_ties) {
    accuracy.worst = std::move(ties);
  } else {
    find_spoilt(inquiry, far, accuracy);
  }
  // Those that were too many to keep are no worse than the others.
  const auto of_all = [&](size_t count) { return count * far.count / std::max<size_t>(far.worst.size(), 1); };
  const auto is_integer = [&](const Value& value) { return !inquiry.sides_of(value).is_real(); };
  accuracy.spoilt = of_all(accuracy.worst.size());
  accuracy.rounded = of_all(static_cast<size_t>(std::ranges::count_if(far.worst, is_integer)));
  return accuracy;
}

bool are_misses_slight(const Inquiry& inquiry) { return far_values(inquiry).count == 0; }

bool rounds_to_half(Inquiry& inquiry) {
  const Values exact = values_again(inquiry.in_double().subject, inquiry.telling_values());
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
