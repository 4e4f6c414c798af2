#include "check/wide/formula.hpp"

#include <algorithm>
#include <set>

#include "check/tolerance/thresholds.hpp"
#include "check/wide/jumps.hpp"

namespace clrun::wide {
namespace {

using Kind = Variation::Kind;

constexpr size_t many_values = 64;
constexpr std::string_view reference_rounds = "the reference itself rounds as a float does";

/// A function that a kernel could get from a series or a table, and no power that is only a product.
bool is_costly_function(Ref node) {
  return node->op == Op::apply && node->real && node->builtin->ulp > 1 && node->builtin->role == Role::other &&
         std::ranges::none_of(node->args, &Node::is_constant);
}

bool narrows(Ref node) {
  return node->op == Op::apply && node->traits().converts_to.value_or(Scalar::f64) != Scalar::f64 &&
         node->operand()->real && !node->operand()->is_constant() && !node->operand()->is(Role::to_real) &&
         (node->operand()->op != Op::load || node->operand()->type > *node->traits().converts_to);
}

/// Values may be off upwards or downwards, and away from 0 or towards it.
size_t fewest_in_one_direction(const Values& values) {
  size_t above = 0;
  size_t larger = 0;
  for (const Value& value : values) {
    above += value.off() > 0 ? 1U : 0U;
    larger += (value.off() > 0) == (value.want > 0) ? 1U : 0U;
  }
  return std::min({above, larger, values.size() - above, values.size() - larger});
}

bool have_both_signs(const Values& values) { return 4 * fewest_in_one_direction(values) >= values.size(); }

class FormulaTest {
 public:
  explicit FormulaTest(Inquiry& inquiry)
      : inquiry_(inquiry), scales_(inquiry.scales), in_double_(inquiry.in_double().subject) {
    if (!inquiry.has_passed) errors_in_float_ = errors_of(inquiry.subject);
    const Values measured = inquiry.telling_values();
    const std::vector<double> roundings = inquiry.rounding_of(measured);
    for (size_t i = 0; i < measured.size(); ++i) {
      if (std::fabs(roundings[i]) <= inquiry.most_lost(measured[i]))
        own_rounding_ = std::max(own_rounding_, std::fabs(roundings[i]) / scales_.of(measured[i]));
    }
    formula_.roughness = known_roughness(inquiry);
  }

  Formula run() {
    for (size_t lane = 0; lane < in_double_.lanes(); ++lane) formula_.parts.push_back(part_for(lane));
    Excess excess = values_beyond(in_double_, [this](const Value& value) { return allowed(value); });
    suspects_ = excess.worst;
    if (formula_.roughness.empty() && look_like_rounding()) return run_roughly();
    require_likeness();
    if (!is_plainly_another(excess)) explain_suspects();
    if (are_few()) return std::move(formula_);
    if (formula_.roughness.empty() && (does_reference_round() || are_drawn_afresh())) return run_roughly();
    // Its rounding may be more than a small change allows for.
    if (inquiry_.has_passed && formula_.roughness == reference_rounds && are_drawn_afresh())
      refuse("{}", reference_rounds);

    // Of a great many, only the worst have been looked into.
    const bool stand_for_all = excess.count > excess.worst.size() && 2 * suspects_.size() > excess.worst.size();
    formula_.differing = stand_for_all ? std::move(excess.all) : Bitmap(excess.all.size());
    for (const Value& value : suspects_) {
      formula_.differing->set(value.number);
      formula_.difference = std::max(formula_.difference, std::fabs(value.off()));
    }
    return std::move(formula_);
  }

 private:
  [[nodiscard]] bool are_few() const { return suspects_.size() <= inquiry_.outliers(); }

  Formula run_roughly() {
    formula_.roughness = reference_rounds;
    formula_.parts.clear();
    return can_tell_more(inquiry_, formula_.roughness) ? run() : std::move(formula_);
  }

  double part_for(size_t lane) {
    const CopyTraits& traits = inquiry_.traits;
    const Sides& sides = inquiry_.subject.reference.lanes[lane];
    const double tolerance = inquiry_.comparison.sample().usual_tolerances[lane];
    if (!formula_.roughness.empty() && sides.is_real())
      return inquiry_.has_reference
                 ? std::min(tolerance, part_for_update(lane)) + thresholds::like_rounding * own_rounding_
                 : tolerance;

    const double unit = unit_roundoff(Scalar::f32);
    double part = scales_.resolution(lane);
    if (traits.long_constants > 0) part = thresholds::same_formula_units * unit;
    if (traits.long_constants >= thresholds::constants_of_a_polynomial) part = thresholds::polynomial_units * unit;
    if (sides.is_real() && sides.type < Scalar::f64 && traits.reference != CopyTraits::Reference::exact &&
        is_stored_in_float(lane)) {
      part = std::max({part, thresholds::stored_reference_units * unit, 2 * unit_roundoff(sides.type)});
      formula_.is_held_to_floats = true;
    }
    const double error = std::min(inquiry_.findings.largest_error / scales_.typical(lane), 1.0);
    return part + thresholds::double_rounding * std::max(std::min(tolerance, 1.0), error);
  }

  /// What a reference that rounds may be off by: as usual in the change, and a little in each store.
  [[nodiscard]] double part_for_update(size_t lane) const {
    if (scales_.change({lane}) == 1 || !inquiry_.has_passed) return INFINITY;
    const double stores = thresholds::units_for_a_launch * std::sqrt(inquiry_.traits.launches);
    const double unit = unit_roundoff(std::min(inquiry_.traits.narrowest, inquiry_.sides_of({lane}).type));
    return (2 * thresholds::usual_units * scales_.change({lane}) + stores) * unit;
  }

  bool is_stored_in_float(size_t lane) {
    return std::ranges::all_of(values_again(in_double_, scales_.sample), [&](const Value& value) {
      return value.number % in_double_.lanes() != lane ||
             Value::difference(round_to(value.want, Scalar::f32), value.want) == 0;
    });
  }

  /// Rounding shrinks in double, and a fault does not. But a reference that rounds has its share in any error.
  [[nodiscard]] double allowed(const Value& value) const {
    const double amount = formula_.parts[value.number % formula_.parts.size()] * scales_.of(value);
    if (inquiry_.has_passed || (inquiry_.has_reference && !formula_.roughness.empty())) return amount;
    return inquiry_.comparison.wrong().test(value.number) ? std::min(amount, errors_in_float_[value.number] / 2.0)
                                                          : amount;
  }

  /// A kernel may count on rounding, as (x + 0x1p23f) - 0x1p23f does, or round just as its reference does. Its copy
  /// then shows differences that it has not.
  void require_likeness() {
    const Values in_float = values_again(inquiry_.subject, suspects_);
    size_t unseen = 0;
    for (size_t i = 0; i < suspects_.size(); ++i) {
      const double difference = std::fabs(suspects_[i].off());
      if (difference <= 2 * thresholds::same_formula_units * unit_roundoff(Scalar::f32) * scales_.of(suspects_[i]))
        continue;
      unseen += 4 * std::fabs(in_float[i].off()) < difference ? 1U : 0U;
    }
    if (2 * unseen <= suspects_.size()) return;
    // At a jump that is no such sign.
    explain_suspects();
    if (!are_few()) refuse("the kernel is nearer to the reference in float than in double");
  }

  /// No constant or jump explains that, and to ask takes another build.
  [[nodiscard]] bool is_plainly_another(const Excess& excess) const {
    const auto is_far = [&](const Value& value) { return std::fabs(value.off()) > inquiry_.most_lost(value); };
    return !inquiry_.has_passed && 2 * excess.count > inquiry_.findings.compared &&
           2 * static_cast<size_t>(std::ranges::count_if(suspects_, is_far)) > suspects_.size();
  }

  /// Noise costs far more to run. After a failure it explains only a jump, or a value that is tiny enough to be lost in
  /// double too.
  [[nodiscard]] bool could_be_noise() const {
    const auto is_tiny = [&](const Value& value) {
      return std::fabs(value.off()) <= thresholds::finest_difference * scales_.of(value);
    };
    return inquiry_.has_passed || inquiry_.traits.has_jumps || inquiry_.traits.reference_has_jumps ||
           inquiry_.subject.reference.behaviour.decides || std::ranges::any_of(suspects_, is_tiny);
  }

  void explain_suspects() {
    constexpr int salts = 8;
    take_out_what_moves(Kind::rounded_constants, 1);
    take_out_what_moves(Kind::moved_constants, salts);
    if (!could_be_noise()) return;
    take_out_what_moves(Kind::double_noise, 4 * salts);
    if (!are_few() && inquiry_.subject.reference.behaviour.decides && !inquiry_.has_reference) take_out_ties();
    if (are_few() || inquiry_.traits.reference_has_doubles) return;
    // The reference has rounded too, so it may be on the other side of a jump.
    std::vector<double> offsets;
    for (const Value& value : suspects_) offsets.push_back(-value.off());
    keep_suspects(unexplained_by_jumps(inquiry_, suspects_, offsets));
  }

  void keep_suspects(const std::vector<size_t>& indices) {
    Values kept;
    for (const size_t index : indices) kept.push_back(suspects_[index]);
    suspects_ = std::move(kept);
  }

  void take_out_what_moves(Kind kind, int runs) {
    constexpr double hopeless = 32;
    for (int salt = 0, idle = 0; salt < runs && !are_few(); ++salt, ++idle) {
      // A jump shows in only one direction.
      if (salt % 2 == 0 && idle >= (kind == Kind::double_noise ? patience_with(suspects_.size()) : 2)) return;
      const Values moved = inquiry_.varied({kind, salt}, suspects_);
      std::vector<size_t> left;
      for (size_t i = 0; i < suspects_.size(); ++i) {
        const double movement = std::fabs(Value::difference(moved[i].off(), suspects_[i].off()));
        const double unexplained = std::fabs(suspects_[i].off()) - allowed(suspects_[i]);
        // What is lost in one run explains nothing in another.
        const bool is_explained =
            moved[i].off() == 0 || (std::isfinite(movement) && unexplained <= thresholds::variation_margin * movement);
        if (!is_explained) left.push_back(i);
        if (is_explained || unexplained <= hopeless * movement) idle = -1;
      }
      keep_suspects(left);
    }
  }

  /// The expression may have a tie that the kernel, written in another way, has not.
  void take_out_ties() {
    const std::unique_ptr<Preparation> exact = inquiry_.for_doubles();
    Comparison comparison(exact->subject);
    comparison.run();
    std::erase_if(suspects_, [&](const Value& value) { return !comparison.wrong().test(value.number); });
  }

  /// A table of floats in the reference is off by the same for any data. But its errors have no direction, and are
  /// like the kernel's own or at least within the tolerance.
  bool look_like_rounding() {
    constexpr size_t enough = 16;
    if (!inquiry_.traits.reference_may_round || suspects_.size() < enough) return false;
    const auto are_within = [&](const auto& part_of_lane) {
      return std::ranges::all_of(suspects_, [&](const Value& value) {
        const double part = part_of_lane(value.number % in_double_.lanes()) + thresholds::like_rounding * own_rounding_;
        return inquiry_.sides_of(value).is_real() && std::fabs(value.off()) <= part * scales_.of(value);
      });
    };
    if (!are_within([&](size_t lane) { return inquiry_.comparison.sample().usual_tolerances[lane]; }) ||
        !have_both_signs(suspects_))
      return false;
    return are_within([&](size_t lane) { return formula_.parts[lane]; }) || scatter_on_level_data();
  }

  /// A fault that takes its sign from the data has one sign, or is gone, where the data is the same everywhere.
  bool scatter_on_level_data() {
    Values level = inquiry_.varied({Kind::level_data}, suspects_);
    std::vector<double> parts;
    for (size_t i = 0; i < level.size(); ++i) parts.push_back(std::fabs(level[i].want) / scales_.of(suspects_[i]));
    const double shrunk = std::min(typical_of(std::move(parts)), 1.0);
    if (shrunk < thresholds::most_lost) return vary_on_tiled_data();
    std::erase_if(level, [&](const Value& value) { return std::fabs(value.off()) <= shrunk * allowed(value) / 4; });
    return 16 * fewest_in_one_direction(level) >= suspects_.size();
  }

  /// On level data the results of a stencil are gone themselves. On data that repeats, so does its fault.
  bool vary_on_tiled_data() {
    std::set<float> differences;
    for (const Value& value : inquiry_.varied({Kind::tiled_data}, suspects_))
      if (std::isfinite(value.off())) differences.insert(static_cast<float>(value.off()));
    return 4 * differences.size() > suspects_.size();
  }

  /// A difference in the formula stays when the data moves a little, and one from rounding does not.
  bool does_reference_round() {
    if (inquiry_.traits.reference != CopyTraits::Reference::testable) return false;
    Values reals = suspects_;
    std::erase_if(reals, [&](const Value& value) { return !inquiry_.sides_of(value).is_real(); });

    const int runs = reals.empty() ? 0 : reals.size() < many_values ? 6 : 1;
    for (int run = 0; run < runs; ++run) {
      const Values moved = inquiry_.varied({Kind::moved_data, 2 * run}, reals);
      size_t steady = 0;
      for (size_t i = 0; i < reals.size(); ++i) {
        const double difference = std::fabs(reals[i].off());
        const double change = std::fabs(Value::difference(moved[i].off(), reals[i].off()));
        steady += change <= std::min(difference / 4, allowed(reals[i]) / 2 + difference / 64) ? 1U : 0U;
      }
      if (4 * steady < 3 * reals.size()) return !follows_a_nudge(reals);
    }
    return false;
  }

  /// A small input that is added to a large number needs a larger move to round another way. The differences then keep
  /// their size, and get new signs.
  bool are_drawn_afresh() {
    const auto is_real = [&](const Value& value) { return inquiry_.sides_of(value).is_real(); };
    if (inquiry_.traits.reference != CopyTraits::Reference::testable || !inquiry_.traits.reference_may_round ||
        suspects_.size() < many_values || !have_both_signs(suspects_) || !std::ranges::all_of(suspects_, is_real))
      return false;
    Values scaled;
    try {
      scaled = inquiry_.varied({Kind::scaled_data}, suspects_);
    } catch (const Error&) {
      // The reference need not cope with such data.
      return false;
    }
    size_t turned = 0;
    for (size_t i = 0; i < suspects_.size(); ++i) {
      const double ratio = scaled[i].off() / suspects_[i].off();
      turned += ratio < 0 && ratio > -2 ? 1U : 0U;
    }
    return 4 * turned >= suspects_.size() && !follows_a_nudge(suspects_);
  }

  /// Some faults change much with the data. But only a reference in double follows a move that is too small for floats.
  bool follows_a_nudge(const Values& reals) {
    if (!inquiry_.traits.reference_has_doubles) return false;
    const Values nudged = inquiry_.varied({Kind::nudged_data}, reals);
    size_t following = 0;
    for (size_t i = 0; i < reals.size(); ++i) {
      const double lag = std::fabs(nudged[i].off() - reals[i].off());
      following +=
          lag < std::min(std::fabs(nudged[i].got - reals[i].got) / 16, std::fabs(reals[i].off()) / 256) ? 1U : 0U;
    }
    return 4 * following >= 3 * reals.size();
  }

  Inquiry& inquiry_;
  const Scales& scales_;
  const PreparedCheck& in_double_;
  std::vector<float> errors_in_float_;  ///< If the check has failed there.
  double own_rounding_ = 0;             ///< The largest among the wrong values or else the sample, as a part.

  Values suspects_;  ///< Those that differ by more, and are not yet explained.
  Formula formula_;
};

}  // namespace

std::string known_roughness(const Inquiry& inquiry) {
  const Refs nodes = nodes_under(inquiry.subject.claim.roots());
  if (!inquiry.traits.roughness.empty()) return inquiry.traits.roughness;
  if (inquiry.traits.reference == CopyTraits::Reference::rounded || std::ranges::any_of(nodes, narrows))
    return std::string(reference_rounds);
  if (!inquiry.traits.calls_functions && std::ranges::any_of(nodes, is_costly_function))
    return "the kernel gets the reference's functions by its own means";
  return "";
}

bool can_tell_more(const Inquiry& inquiry, std::string_view roughness) {
  if (!inquiry.has_passed || roughness.empty()) return true;
  return inquiry.has_reference && inquiry.traits.roughness.empty() && inquiry.scales.has_small_change();
}

Formula compare_formulas(Inquiry& inquiry) { return FormulaTest(inquiry).run(); }

}  // namespace clrun::wide
