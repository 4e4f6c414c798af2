#include "worker/checks/implied_checks.hpp"

#include <algorithm>

#include "check/compare/inspect.hpp"
#include "worker/checks/stored_check.hpp"
#include "worker/reference/case_reference.hpp"

namespace clrun {
namespace {

void excuse_difference(CheckResult& result, std::string_view reason) {
  result.warnings = {fmt::format("{} by more than is estimated, but the job's own checks hold on both sides{}",
                                 counted(result.wrong, "value") + (result.wrong == 1 ? " differs" : " differ"),
                                 reason)};
  result.may_be_weak = true;
  result.undecided += result.wrong;
  result.excuse();
}

/// Why a difference may be the job's doing, and not the kernel's.
Strings hints_about(const Job& job, const ExternalReference& source, const Buffer& buffer, const CheckResult& result) {
  if (buffer.first_put && buffer.allocation->initial() == buffer.first_put &&
      buffer.allocation->state() != Allocation::State::written) {
    return {fmt::format(
        R"(no kernel may write {}, and the reference changes it: check the order of its "args", or say in "expect" what is to be compared)",
        buffer.name)};
  }
  if (!source.computes() && !job.captured && 2 * result.wrong > result.compared)
    return {"stored results hold only for the params, the data and the seed that they were made with"};
  return {};
}

/// For an output that the other side of --against has not written at all.
ReferenceBuffer all_unwritten(const Buffer& buffer) {
  ReferenceBuffer expected(buffer.start(), {buffer.name, Array(buffer.layout()).pages.shared(), std::nullopt}, nullptr);
  expected.written = std::make_shared<Bitmap>(buffer.layout().values());
  return expected;
}

}  // namespace

Check implied_check(const Buffer& buffer, const Scope& scope, const Location& location) {
  std::string index = "i";
  while (scope.constants.contains(index) || scope.buffers.contains(index)) index += "i";
  Check check = buffer.spec->comparing.tolerance;
  check.that = parse_claim(fmt::format("{0}[{1}] = reference.{0}[{1}]", buffer.name, index), location);
  return check;
}

CheckResult ImpliedChecks::compare(CaseReference& reference, Buffer& buffer, Scope scope, Lens& lens, bool is_exact) {
  // Checks are told apart by their places, and a buffer may get one for the reference and one for --against.
  const Location location{buffer.spec->location.file,
                          buffer.spec->location.offset + (&reference == plan_.against ? 1 : 0)};
  Check& check = checks_.emplace_back(implied_check(buffer, scope, location));
  if (is_exact && !check.states_tolerance()) check.ulp = {constant_syntax(Number::integer(0), location)};
  std::optional<ReferenceBuffer> nothing;
  const ReferenceBuffer* expected = reference.given(buffer.name);
  if (expected == nullptr && !buffer.first_put) expected = &nothing.emplace(all_unwritten(buffer));
  const bool has_gaps = expected != nullptr && expected->written;
  const ContentsPtr current = buffers_.current(buffer);
  const ContentsPtr got = has_gaps ? expected->without_gaps(*current) : current;
  scope.contents = [&](const std::string& name, Moment moment) {
    if (moment == Moment::before) return buffers_[name].host_put;
    if (moment == Moment::after) return got;
    return has_gaps ? expected->without_gaps(*expected->contents) : reference.contents_of(buffer);
  };
  CheckResult result = written_.make_whole(check, scope, reference, lens);
  if (!result.passed) append(result.notes, hints_about(job_, reference.source(), buffer, result));
  if ((!has_gaps || expected->written->count() > 0) && !reference.source().is_unchanged()) flow_.note_checked(buffer);
  if (!has_gaps) return result;

  const uint64_t gaps = expected->written->size() - expected->written->count();
  result.compared -= gaps;
  result.undecided = std::min(result.undecided, result.compared - result.wrong - result.rounded);
  const uint64_t touched = require_untouched(*expected->written, *current, nullptr, result);
  if (touched > 0) {
    result.notes.push_back(
        fmt::format(R"(the reference never wrote {} of {} that the kernel did; if it adds to them, give {} "fill": 0)",
                    counted(touched, "value"), buffer.name, buffer.name));
  } else {
    result.warnings.push_back(fmt::format("neither side wrote {} of {}", counted(gaps, "value"), buffer.name));
  }
  return result;
}

CheckResult ImpliedChecks::compare(CaseReference& reference, Buffer& buffer, const Scope& scope) {
  if (!reference.source().computes() && reference.given(buffer.name) != nullptr) {
    const auto make = [&](CaseReference& with, Lens& lens, bool is_exact) {
      return compare(with, buffer, scope, lens, is_exact);
    };
    return compare_with_stored({job_, plan_, written_, buffer, scope, make});
  }
  Lens lens = lens_by_rule(buffers_, buffer, reference);
  return compare(reference, buffer, scope, lens);
}

void ImpliedChecks::require_reference_saw_data() {
  if (plan_.reference == nullptr || plan_.reference->source().takes_steps() || !written_.differs_from_reference())
    return;
  for (const Buffer& buffer : buffers_.all()) {
    if (buffer.owner != nullptr || !buffer.host_put || buffer.host_put == buffer.first_put) continue;
    if (buffer.first_put && !first_change(*buffer.first_put, *buffer.host_put)) continue;
    plan_.reference->source().location.refuse(
        "the reference {} gives other results, but it is called once and does not see that a later step sets {}\n    "
        "give that data a buffer of its own, or check among the steps",
        plan_.reference->source().name, buffer.name);
  }
}

bool ImpliedChecks::compare_with_reference(const Scope& scope) {
  if (plan_.reference == nullptr) return true;
  CaseReference& reference = *plan_.reference;
  reference.consult(written_.input());
  std::deque<Buffer>& all = buffers_.all();
  const auto is_given = [&](const Buffer& buffer) { return reference.given(buffer.name) != nullptr; };
  // A reference that changes nothing says that nothing is to change: no match is found, say.
  const auto could_change = [](const Buffer& buffer) {
    return buffer.first_put && buffer.allocation->state() == Allocation::State::written;
  };
  const bool gives_any = std::ranges::any_of(all, is_given);
  // Beside checks that read the reference, only the other results are compared, and not what leads to them.
  const Strings& read = plan_.read_from_reference;
  const auto& form = job_.reference->form;
  const bool names_results =
      std::holds_alternative<reference::Python>(form) || std::holds_alternative<reference::Files>(form);
  const auto is_intermediate = [&](const Buffer& buffer) {
    const bool holds_state = buffer.first_put && !std::holds_alternative<init::Fill>(buffer.spec->initialiser.how);
    return flow_.is_used_up(buffer) && !holds_state && !names_results;
  };
  const auto is_implied = [&](const Buffer& buffer) {
    if (buffer.spec->is_scratch || !(gives_any ? is_given(buffer) : could_change(buffer))) return false;

    return read.empty() ||
           (!contains(read, buffer.name) && !written_.has_compared(buffer) &&
            buffer.holder().allocation->state() == Allocation::State::written && !is_intermediate(buffer));
  };
  // A reference may give a buffer as it was, to say just that.
  const auto is_changed = [&](const Buffer& buffer) {
    return is_given(buffer) && (!buffer.first_put || first_change(*buffer.first_put, *reference.contents_of(buffer)));
  };
  const bool is_stored = !reference.source().computes();
  bool is_meant = std::ranges::any_of(all, is_changed);
  bool passed = true;
  for (Buffer& buffer : all) {
    if (!is_implied(buffer)) continue;
    CheckResult result = compare(reference, buffer, scope);
    const bool stays = !is_changed(buffer);
    // If all stay, the first says that this proves nothing.
    if (stays && std::exchange(is_meant, true)) {
      // An input that is still there is no result to count.
      if (is_stored && result.passed) continue;
      result.warnings.clear();
      result.may_be_weak = true;
    }
    // Stored zeros in place of other contents are those of a kernel that clears.
    if (is_stored && !stays && buffer.first_put && result.undecided == 0) result.weakness.clear();
    passed &= result.passed;
    if (result.compared > 0) written_.record(checks_.back(), std::move(result));
  }
  return passed;
}

bool ImpliedChecks::compare_against(const Scope& scope, bool is_checked, const std::function<bool()>& other_passes) {
  if (plan_.against == nullptr) return true;
  CaseReference& against = *plan_.against;
  against.consult(written_.input());
  std::optional<bool> both_pass;
  const size_t own_checks = written_.results.size();
  if (!is_checked || own_checks == 0) both_pass = false;

  const bool pins_any = std::ranges::any_of(buffers_.all(), [&](Buffer& buffer) { return written_.pins(buffer); });

  for (Buffer& buffer : buffers_.all()) {
    if (buffer.spec->is_scratch || (against.given(buffer.name) == nullptr && !has_changed(buffers_, buffer))) continue;
    const bool is_covered = flow_.is_read(buffer);
    const bool is_pinned = written_.pins(buffer);
    const bool is_scratch = pins_any && flow_.is_used_up(buffer) && !written_.has_checked(buffer);
    CheckResult result = compare(against, buffer, scope);
    // In scratch, or beside a check of the job's own, zeros on both sides are no gap.
    result.may_be_weak = is_covered;
    // The job's checks know more of what is right than an estimate does.
    if (!result.passed && !both_pass) both_pass = other_passes();
    if (!result.passed && *both_pass && (is_pinned || is_scratch))
      excuse_difference(result, is_pinned ? "" : ", and it only passes from one launch to another");
    if (!result.passed && *both_pass)
      result.notes.emplace_back("the job's own checks hold on both sides, so both may be right");
    if (!result.passed && !first_difference) first_difference = written_.results.size();
    if (result.compared > 0) written_.record(checks_.back(), std::move(result));
  }

  return !first_difference;
}

}  // namespace clrun
