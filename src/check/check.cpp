#include "check/check.hpp"

#include "check/compare/blind_sums.hpp"
#include "check/compare/confirm_on_host.hpp"
#include "check/compare/untaken.hpp"
#include "check/compare/weakness.hpp"
#include "check/diagnose/describe.hpp"
#include "check/diagnose/diagnose.hpp"
#include "check/diagnose/maps.hpp"
#include "check/tolerance/estimated.hpp"
#include "check/tolerance/repeat.hpp"
#include "check/tolerance/thresholds.hpp"
#include "core/base/limits.hpp"
#include "expr/evaluate.hpp"

namespace clrun {
namespace {

constexpr size_t mismatches_shown = 5;

double amount_of(const Syntax& syntax, const Scope& scope, double most = INFINITY) {
  const double amount = evaluate_as(syntax, scope, Scalar::f64).as_real();
  if (!(amount >= 0 && amount < most))
    syntax.site.refuse("this must be at least 0 and less than {}, but is {}", most, amount);
  return amount;
}

std::vector<StatedTolerance> tolerances_of(const Check& check, const Scope& scope, size_t lanes) {
  std::vector<StatedTolerance> tolerances;
  for (size_t lane = 0; lane < lanes; ++lane) {
    const auto amount = [&](const std::vector<Syntax>& amounts) {
      return amounts.empty() ? std::nullopt : std::optional(amount_of(amounts[lane % amounts.size()], scope));
    };
    tolerances.push_back({amount(check.ulp), amount(check.abs), amount(check.rel)});
  }
  return tolerances;
}

size_t steps_of(const Syntax& repeat, const Scope& scope) {
  const size_t steps = evaluate_size(repeat, scope, "\"repeat\"");
  if (steps > limits::step_turns)
    repeat.site.refuse("{} steps are more than the limit of {}", steps, limits::step_turns);
  return steps;
}

/// Whether a kernel in double calls a function that, unlike `/` and sqrt, need not be rounded correctly. On the device
/// the reference would get the very same last bits, and the audit does not see those.
bool shares_double_functions(const Claim& claim, Precision& precision) {
  return std::ranges::any_of(nodes_under(claim.roots()), [&](Ref node) {
    return node->op == Op::apply && node->builtin->ulp > 1 && !node->traits().is_algebraic &&
           precision.of(node, precision.usual()) == Scalar::f64;
  });
}

/// Owns the parts of a Subject. Making it evaluates the check's numbers, and takes the steps of a "repeat".
struct Prepared {
  Prepared(const Check& check, const Scope& scope, const CheckOptions& options, bool regroups_sums = false)
      : evaluator(graph, options.back_ends),
        claim(lower_claim(check, scope, graph, [this](Ref end) { return evaluator.evaluate(end); })),
        math{check.precision, options.math, regroups_sums},
        model{Precision(claim, math), {}},
        tolerances(tolerances_of(check, scope, claim.left.size())),
        reference(make_reference(check, scope, options.back_ends)),
        subject{evaluator,  claim,      model,
                *reference, tolerances, check.outliers ? amount_of(*check.outliers, scope, 1) : 0} {}

  Graph graph;
  Evaluator evaluator;
  Claim claim;
  KernelMath math;
  KernelModel model;
  std::vector<StatedTolerance> tolerances;
  std::unique_ptr<Reference> reference;
  PreparedCheck subject;

 private:
  std::unique_ptr<Reference> make_reference(const Check& check, const Scope& scope, BackEnds* back_ends) {
    if (back_ends != nullptr && !back_ends->forces_accelerator && shares_double_functions(claim, model.precision))
      back_ends->accelerator = nullptr;
    return check.repeat ? repeated_reference(evaluator, claim, check, scope, math, steps_of(*check.repeat, scope))
                        : direct_reference(evaluator, claim, model, tolerances[0].is_stated());
  }
};

std::vector<size_t> shown_among(const Bitmap& wrong) {
  std::vector<size_t> values;
  for (size_t value = wrong.next(0); value < wrong.size() && values.size() < mismatches_shown;
       value = wrong.next(value + 1))
    values.push_back(value);
  return values;
}

/// Says what a pass does not prove.
void appraise(Comparison& comparison, const Findings& findings, CheckResult& result) {
  if (findings.compared == 0) return;
  result.weakness = weakness_of(comparison, findings);
  for (const Ref load : results_in(comparison.subject().claim)) {
    add_once(result.outputs, load->contents->name);
  }
  Inputs inputs = inputs_of(comparison, findings);
  result.inputs = std::move(inputs.read);
  result.idle_inputs = std::move(inputs.idle);
  // Fewer than this may be no more than the values that lie on a boundary.
  constexpr uint64_t one_in = 5;
  if (result.weakness.empty() && result.warnings.empty() && !result.may_be_weak &&
      one_in * findings.undecided >= findings.compared) {
    result.warnings.push_back(
        fmt::format("{} of {} values are undecided: {}", findings.undecided, findings.compared,
                    comparison.subject().is_condition()
                        ? "the condition is false as written, and holds only within the rounding of its own arithmetic"
                        : "they would pass even if they were far off"));
  }
  if (result.weakness.empty() && 2 * findings.rounded > findings.compared)
    result.warnings.emplace_back(
        "most values are off by a rounding, so a kernel that was off by as much would pass; move the data off the "
        "boundary");
  // A condition that holds as written has used no tolerance.
  if (comparison.subject().is_condition() && findings.undecided == 0) return;
  if (const uint64_t terms = longest_blind_sum(comparison.subject()); terms > 0) {
    result.warnings.push_back(
        fmt::format("a sum of {} terms is allowed more error than one term, so a dropped term could pass; "
                    "whole numbers such as \"random\": {{\"from\": [-2, -1, 1, 2]}} are checked exactly",
                    terms));
  }
}

void explain(Comparison& comparison, const Findings& findings, const Circumstances& circumstances,
             CheckResult& result) {
  Failure failure(comparison, findings);
  const Bitmap& wrong = failure.wrong;
  for (const size_t value : shown_among(wrong)) result.mismatches.push_back(describe_mismatch(failure, value));
  result.diagnosis = diagnose(failure, circumstances);
  result.map = text_map(comparison);
  if (!circumstances.repeats) result.notes = note_changed_inputs(failure, wrong.next(0), circumstances.scope);
  result.notes.insert(result.notes.end(), failure.claim.differences.begin(), failure.claim.differences.end());
}

/// Whether a check that has failed holds for a kernel that regroups its sums, whose errors the rule for random terms
/// does not cover. Such errors are small, and most values still meet that rule.
bool holds_if_regrouped(const PreparedCheck& subject, const Findings& findings, const Check& check, const Scope& scope,
                        const CheckOptions& options) {
  const auto is_real_sum = [](Ref node) { return node->real && node->is_sum(); };
  if (!subject.is_derived() || subject.reference.behaviour.format != Scalar::f32 || findings.unwritten > 0 ||
      2 * findings.wrong > findings.compared + 1 ||
      findings.largest_error > thresholds::most_gained_by_regrouping * findings.largest_tolerance ||
      std::ranges::none_of(nodes_under(subject.claim.roots()), is_real_sum))
    return false;
  Prepared regrouped(check, scope, options, true);
  return Comparison(regrouped.subject).holds();
}

/// Has the host evaluate the mismatches to be shown again. False if they come of more steps than it can take in time.
bool ask_host(Comparison& comparison, const Check& check, const Scope& scope, const CheckOptions& options) {
  if (comparison.subject().reference.fixed_cost() > long_wait_seconds * operations_per_second()) return false;
  const Prepared on_host(check, scope, {.items = options.items, .math = options.math});
  confirm_on_host(comparison, shown_among(comparison.wrong()), on_host.subject);
  return true;
}

void compare(const Check& check, const Scope& scope, const CheckOptions& options, CheckResult& result) {
  Prepared prepared(check, scope, options);
  result.subjects = prepared.claim.subjects;
  result.estimated = prepared.subject.is_derived() && !estimates_in(prepared.claim).empty();
  Comparison comparison(prepared.subject);
  Findings findings = comparison.run();
  result.passed = findings.is_excused_by(prepared.subject.outliers);
  if (!result.passed && holds_if_regrouped(prepared.subject, findings, check, scope, options)) {
    result.passed = true;
    result.warnings.push_back(fmt::format(
        "{} undecided: off by more than adding up a sum's own terms explains, but not by more than a running sum or "
        "another regrouping would be; if the kernel is of that kind, state \"abs\"",
        counted(findings.wrong, "value")));
    findings.undecided += std::exchange(findings.wrong, 0);
    findings.largest_tolerance = std::max(findings.largest_tolerance, findings.largest_error);
  }
  result.compared = findings.compared;
  result.wrong = findings.wrong;
  result.unwritten = findings.unwritten;
  result.undecided = findings.undecided;
  result.rounded = findings.rounded;
  result.largest_error = findings.largest_error;
  result.largest_tolerance = findings.largest_tolerance;
  result.fingerprint = findings.fingerprint;
  if (options.picture) result.picture = picture_of(comparison);
  if (result.passed && options.explain && !check.repeat) result.untaken = untaken_branches(prepared.subject);
  if (result.passed) return appraise(comparison, findings, result);
  const bool is_confirmed = options.back_ends == nullptr || !options.back_ends->used_accelerator ||
                            ask_host(comparison, check, scope, options);
  if (options.explain) explain(comparison, findings, {scope, options.items, check.repeat.has_value()}, result);
  if (!is_confirmed) {
    result.notes.emplace_back(
        "the device took the reference's steps, and the host has audited only the last, since all would take it long; "
        "--check-on host does them all");
  }
}

}  // namespace

CheckResult blank_result(const Check& check) {
  CheckResult result;
  result.that = check.that.site.origin->text;
  result.place = check.that.site.origin->location.place();
  result.may_be_weak = check.weak;
  return result;
}

CheckResult run_check(const Check& check, const Scope& scope, const CheckOptions& options) {
  CheckResult result = blank_result(check);
  try {
    compare(check, scope, options, result);
  } catch (const Error& error) {
    // Reading what was never written, inside a sum or a condition, is the kernel's failure and not the job's.
    if (error.status() != Status::failed) throw;
    result.passed = false;
    result.compared = result.wrong = result.unwritten = 1;
    result.notes = {error.what()};
  }
  return result;
}

bool holds(const Check& check, const Scope& scope, const CheckOptions& options) {
  try {
    Prepared prepared(check, scope, options);
    return Comparison(prepared.subject).holds();
  } catch (const Error&) {
    return false;
  }
}

}  // namespace clrun
