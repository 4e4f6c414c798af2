#include "check/check.hpp"

#include "check/compare/confirm_on_host.hpp"
#include "check/compare/floors.hpp"
#include "check/compare/untaken.hpp"
#include "check/compare/weakness.hpp"
#include "check/diagnose/describe.hpp"
#include "check/diagnose/diagnose.hpp"
#include "check/diagnose/maps.hpp"
#include "check/tolerance/estimated.hpp"
#include "check/wide/opinion.hpp"

namespace clrun {
namespace {

constexpr size_t mismatches_shown = 5;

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
}

/// Makes one check: in float, and then in double if that could change the verdict or explain it.
class Judge {
 public:
  Judge(const Check& check, const Scope& scope, const CheckOptions& options, CheckResult& result)
      : check_(check),
        scope_(scope),
        options_(options),
        result_(result),
        prepared_(check, scope, {check.precision, options.math}, options.back_ends),
        comparison_(prepared_.subject) {}

  void run() {
    result_.subjects = prepared_.claim.subjects;
    result_.estimated = prepared_.subject.is_derived() && !estimates_in(prepared_.claim).empty();
    findings_ = comparison_.run();
    result_.reference_was_kept = options_.back_ends != nullptr && options_.back_ends->used_memo;
    result_.passed = findings_.is_excused_by(prepared_.subject.outliers);
    if (options_.copy != nullptr && (options_.doubts_passes || !result_.passed) &&
        wide::may_be_asked(prepared_.subject, findings_))
      inquiry_.emplace(check_, scope_, comparison_, findings_, *options_.copy, options_.back_ends);
    if (inquiry_ && wide::could_change_verdict(*inquiry_)) ask_copy();

    if (opinion_.kind == Opinion::Kind::another_formula && result_.passed) return fail_in_double();
    if (opinion_.kind == Opinion::Kind::same_formula || result_.passed) return pass();
    fail();
  }

 private:
  using Opinion = wide::Opinion;

  void ask_copy() {
    opinion_ = wide::opinion_of(*inquiry_, options_.explain);
    result_.in_double = opinion_.words;
    has_asked_ = true;
  }

  void record(const Findings& findings) {
    result_.compared = findings.compared;
    result_.wrong = findings.wrong;
    result_.unwritten = findings.unwritten;
    result_.undecided = findings.undecided;
    result_.rounded = findings.rounded;
    result_.largest_error = findings.largest_error;
    result_.largest_tolerance = findings.largest_tolerance;
    result_.fingerprint = findings.fingerprint;
  }

  /// The check in double, with what the same formula may differ by as its tolerance.
  PreparedCheck sharpened() {
    PreparedCheck subject = inquiry_->in_double().subject;
    for (size_t lane = 0; lane < subject.lanes(); ++lane) {
      const double part = opinion_.formula.parts[lane];
      if (subject.reference.lanes[lane].is_real())
        subject.tolerances[lane] = {std::nullopt, part * inquiry_->scales.typical(lane), part};
      else
        subject.tolerances[lane] = {0, std::nullopt, std::nullopt};
    }
    return subject;
  }

  void pass() {
    Findings findings = findings_;
    if (!std::exchange(result_.passed, true)) {
      findings.wrong = opinion_.accuracy.spoilt;
      findings.rounded += std::min(opinion_.accuracy.rounded, findings_.wrong - findings.wrong);
      findings.largest_tolerance = std::max(findings.largest_tolerance, findings.largest_error);
    } else if (options_.picture) {
      result_.picture = picture_of(comparison_);
    }
    if (options_.explain && !check_.repeat) result_.untaken = untaken_branches(prepared_.subject);
    appraise(comparison_, findings, result_);
    result_.is_sharp = opinion_.kind == Opinion::Kind::same_formula && opinion_.formula.roughness.empty() &&
                       opinion_.accuracy.is_accurate_everywhere;
    for (size_t lane = 0; opinion_.kind == Opinion::Kind::same_formula && lane < prepared_.subject.lanes(); ++lane)
      result_.sees_change |= inquiry_->scales.change_in_place(lane) > 2 * opinion_.formula.parts[lane];
    // What a wide tolerance has left open, the copy has decided.
    if (result_.is_sharp && !comparison_.where_is_uncertain() &&
        (findings.undecided > 0 || !result_.weakness.empty() || !result_.idle_inputs.empty())) {
      const PreparedCheck subject = sharpened();
      Comparison in_double(subject);
      findings.undecided = 0;
      result_.warnings.clear();
      appraise(in_double, findings, result_);
    }
    record(findings);
  }

  void explain(Comparison& comparison, const Findings& findings, const Scope& scope) {
    Failure failure(comparison, findings);
    for (const size_t value : shown_among(failure.wrong))
      result_.mismatches.push_back(describe_mismatch(failure, value));
    result_.diagnosis = diagnose(failure, {scope, options_.items, check_.repeat.has_value()});
    result_.map = text_map(comparison);
    if (!check_.repeat) result_.notes = note_changed_inputs(failure, failure.wrong.next(0), scope);
    append(result_.notes, failure.claim.differences);
  }

  /// Has the host evaluate the mismatches to be shown again. False if they come of more steps than it can take in time.
  bool ask_host() {
    if (prepared_.reference->fixed_cost() > long_wait_seconds * operations_per_second()) return false;
    const Preparation on_host(check_, scope_, prepared_.math, nullptr);
    confirm_on_host(comparison_, shown_among(comparison_.wrong()), on_host.subject);
    return true;
  }

  /// A few values fit some pattern by chance, an overflow keeps to rows, and zeros may be all that rounding has left.
  bool is_understood() {
    return !result_.diagnosis.empty() && findings_.wrong >= 4 &&
           std::ranges::all_of(wide::values_at(prepared_.subject, shown_among(comparison_.wrong())),
                               [](const wide::Value& value) { return std::isnormal(value.got); });
  }

  void fail() {
    record(findings_);
    result_.may_be_rounding = inquiry_ && inquiry_->has_reference &&
                              ((opinion_.kind == Opinion::Kind::inaccurate && inquiry_->traits.has_rough_functions) ||
                               wide::are_misses_slight(*inquiry_));
    if (options_.picture) result_.picture = picture_of(comparison_);
    const bool is_confirmed = options_.back_ends == nullptr || !options_.back_ends->used_accelerator || ask_host();
    if (options_.explain) {
      explain(comparison_, findings_, scope_);
      if (inquiry_ && !has_asked_ && !is_understood()) ask_copy();
      // Had it passed, that would depend on whether anyone asks why.
      if (opinion_.kind == Opinion::Kind::same_formula) result_.in_double.clear();
      Failure failure(comparison_, findings_);
      if (opinion_.kind == Opinion::Kind::inaccurate && !opinion_.accuracy.misses_ties) {
        result_.diagnosis.clear();
      } else if (result_.diagnosis.empty()) {
        result_.diagnosis = guess_at(failure);
      }
    }
    if (!is_confirmed) {
      result_.notes.emplace_back(
          "the device took the reference's steps, and the host has audited only the last, since all would take it "
          "long; "
          "--check-on host does them all");
    }
  }

  void fail_in_double() {
    const PreparedCheck subject = sharpened();
    Comparison in_double(subject);
    Findings findings = in_double.take_as_wrong(*opinion_.formula.differing, findings_.compared);
    findings.largest_error = opinion_.formula.difference;
    record(findings);
    result_.passed = result_.estimated = false;
    result_.is_sharp = true;
    if (options_.picture) result_.picture = picture_of(in_double);
    if (options_.explain) explain(in_double, findings, options_.copy->scope({}));
    result_.notes.emplace_back(
        "these are the values in double; in float the tolerance hides the difference, so if it is meant, state one");
  }

  const Check& check_;
  const Scope& scope_;
  const CheckOptions& options_;
  CheckResult& result_;
  Preparation prepared_;
  Comparison comparison_;
  Findings findings_;
  std::optional<wide::Inquiry> inquiry_;
  Opinion opinion_;
  bool has_asked_ = false;
};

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
    Judge(check, scope, options, result).run();
  } catch (const Error& error) {
    // Reading what was never written, inside a sum or a condition, is the kernel's failure and not the job's.
    if (error.status() != Status::failed) throw;
    result.passed = false;
    result.compared = result.wrong = result.unwritten = 1;
    result.notes = {error.what()};
  }
  return result;
}

void prepare_check(const Check& check, const Scope& scope, const CheckOptions& options) {
  const Preparation prepared(check, scope, {check.precision, options.math}, options.back_ends);
  if (std::ranges::none_of(nodes_of(prepared.claim.right), &Node::reads_result) && prepared.claim.target)
    precompute_sides(prepared.subject, floors_for(prepared.subject));
}

bool holds(const Check& check, const Scope& scope, const CheckOptions& options) {
  try {
    const Preparation prepared(check, scope, {check.precision, options.math}, options.back_ends);
    return Comparison(prepared.subject).holds();
  } catch (const Error&) {
    return false;
  }
}

}  // namespace clrun
