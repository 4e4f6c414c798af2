#include "check/check.hpp"

#include "base/limits.hpp"
#include "check/describe.hpp"
#include "check/maps.hpp"
#include "check/repeat.hpp"
#include "expr/evaluate.hpp"

namespace clrun {
namespace {

constexpr size_t mismatches_shown = 5;

std::optional<double> amount_of(const std::optional<Syntax>& syntax, const Scope& scope, double most = INFINITY) {
  if (!syntax) return std::nullopt;
  const double amount = evaluate_as(*syntax, scope, Scalar::f64).as_real();
  if (!(amount >= 0 && amount < most))
    syntax->site.refuse("this must be at least 0 and less than {}, but is {}", most, amount);
  return amount;
}

/// A check that is ready to be compared: its numbers are evaluated, and the steps of a "repeat" are taken.
struct Prepared {
  Prepared(const Check& check, const Scope& scope)
      : planner(graph, scope.memo),
        claim(lower_claim(check, scope, planner)),
        tolerance{amount_of(check.ulp, scope), amount_of(check.abs, scope), amount_of(check.rel, scope)},
        outliers(amount_of(check.outliers, scope, 1).value_or(0)) {
    if (!check.repeat) return;
    const size_t steps = evaluate_size(*check.repeat, scope, "\"repeat\"");
    if (steps > limits::step_turns)
      check.repeat->site.refuse("{} steps are more than the limit of {}", steps, limits::step_turns);
    const Evolved evolved = evolve(check, scope, claim.target->contents->name, steps);
    for (size_t lane = 0; lane < claim.left.size(); ++lane) {
      claim.right[lane] = {graph.load(evolved.contents, claim.target->index, claim.left[lane].node->args[1]),
                           claim.left[lane].type};
    }
    if (!tolerance.is_stated()) tolerance.abs = evolved.allowance;
  }

  [[nodiscard]] bool excuses(const Findings& findings) const {
    return findings.unwritten == 0 &&
           static_cast<double>(findings.wrong) <= outliers * static_cast<double>(findings.compared);
  }

  Graph graph;
  Planner planner;
  Claim claim;
  Tolerance tolerance;
  double outliers;
};

void explain(Comparison& comparison, const Findings& findings, const Tolerance& tolerance, const WorkItems& items,
             CheckResult& result) {
  const Bitmap& wrong = comparison.wrong();
  for (size_t value = wrong.next(0); value < wrong.size() && result.mismatches.size() < mismatches_shown;
       value = wrong.next(value + 1)) {
    result.mismatches.push_back(describe_mismatch(comparison, value, tolerance));
  }
  result.diagnosis = diagnose(comparison, findings, items);
  result.map = text_map(comparison);
}

void compare(const Check& check, const Scope& scope, const CheckOptions& options, CheckResult& result) {
  Prepared prepared(check, scope);
  Comparison comparison(prepared.planner, prepared.claim, prepared.tolerance);
  const Findings findings = comparison.run();
  result.passed = prepared.excuses(findings);
  result.compared = findings.compared;
  result.wrong = findings.wrong;
  result.unwritten = findings.unwritten;
  result.largest_error = findings.largest_error;
  result.fingerprint = findings.fingerprint;
  if (comparison.blind_sum() > 0) {
    result.warnings.push_back(
        fmt::format("a sum of {} terms is allowed more error than one term, so a dropped term could pass; "
                    "whole numbers such as \"random\": {{\"from\": [-2, -1, 1, 2]}} are checked exactly",
                    comparison.blind_sum()));
  }
  if (options.picture) result.picture = picture_of(comparison);
  if (result.passed || !options.explain) return;
  explain(comparison, findings, prepared.tolerance, options.items, result);
  if (!check.repeat)
    result.notes = note_changed_inputs(comparison, comparison.wrong().next(0) / comparison.lanes(), scope);
  result.notes.insert(result.notes.end(), prepared.claim.differences.begin(), prepared.claim.differences.end());
}

}  // namespace

CheckResult blank_result(const Check& check) {
  CheckResult result;
  result.that = check.that.site.origin->text;
  result.place = check.that.site.origin->location.text();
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

bool holds(const Check& check, const Scope& scope) {
  try {
    Prepared prepared(check, scope);
    return prepared.excuses(
        Comparison(prepared.planner, prepared.claim, prepared.tolerance).run(prepared.outliers > 0 ? UINT64_MAX : 0));
  } catch (const Error&) {
    return false;
  }
}

}  // namespace clrun
