#include "check/wide/accuracy.hpp"

#include <algorithm>
#include <numeric>

#include "check/wide/jumps.hpp"

namespace clrun::wide {
namespace {

/// Whoever asks for a double or a long wants more digits than a float has.
bool wants_all_digits(const Inquiry& inquiry, const Value& value) {
  return inquiry.subject.claim.target ? info(inquiry.sides_of(value).type).size == sizeof(double)
                                      : inquiry.subject.reference.behaviour.format == Scalar::f64;
}

/// Whether some values lie on the very edge of a jump. An expression allows either side of those, unless it is exact
/// there, and then a kernel must be too.
bool has_exact_ties(Inquiry& inquiry, const Values& in_double) {
  return !inquiry.has_reference && std::ranges::any_of(std::array{0, 1}, [&](int salt) {
    const Values moved = inquiry.varied({Variation::Kind::double_noise, salt}, in_double);
    return !std::ranges::equal(moved, in_double, [&](const Value& one, const Value& other) {
      return std::fabs(Value::difference(one.got, other.got)) < std::min(1.0, inquiry.most_lost(one));
    });
  });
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

  const Excess far = values_beyond(
      inquiry.subject, [&](const Value& value) { return wrong.test(value.number) ? allowed(value) : INFINITY; });
  const std::vector<double> roundings = inquiry.rounding_of(far.worst);
  Values undecided;
  std::vector<double> offsets;
  const auto spoil = [&](const Value& value, double rounding) {
    accuracy.worst.push_back(value);
    note_loss(value, rounding);
  };
  for (size_t i = 0; i < far.worst.size(); ++i) {
    const Value& value = far.worst[i];
    accuracy.rounded += is_real(value) ? 0U : 1U;
    if (std::fabs(roundings[i]) <= allowed(value)) continue;
    if (wants_all_digits(inquiry, value) || std::isinf(roundings[i])) {
      spoil(value, roundings[i]);
    } else {
      undecided.push_back(value);
      offsets.push_back(roundings[i]);
    }
  }
  if (accuracy.worst.size() <= inquiry.outliers() && !undecided.empty()) {
    const Values in_double = values_again(inquiry.in_double().subject, undecided);
    std::vector<size_t> unexplained(undecided.size());
    std::iota(unexplained.begin(), unexplained.end(), 0);
    accuracy.misses_ties = has_exact_ties(inquiry, in_double);
    if (!accuracy.misses_ties) unexplained = unexplained_by_jumps(inquiry, in_double, offsets);
    for (const size_t i : unexplained) spoil(undecided[i], offsets[i]);
  }
  std::ranges::sort(accuracy.worst, {}, &Value::number);
  // Those that were too many to keep are no worse than the others.
  accuracy.spoilt = accuracy.worst.size() * far.count / std::max<size_t>(far.worst.size(), 1);
  accuracy.rounded = accuracy.rounded * far.count / std::max<size_t>(far.worst.size(), 1);
  return accuracy;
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
