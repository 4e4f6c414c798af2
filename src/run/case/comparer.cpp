#include "run/case/comparer.hpp"

#include <algorithm>

#include "check/inspect.hpp"
#include "run/oracle/expectation.hpp"
#include "run/oracle/twin.hpp"

namespace clrun {
namespace {

void excuse_difference(CheckResult& result, std::string_view reason) {
  result.warnings = {fmt::format("{} by more than is estimated, but the job's own checks hold on both sides{}",
                                 counted(result.wrong, "value") + (result.wrong == 1 ? " differs" : " differ"),
                                 reason)};
  result.passed = result.may_be_weak = true;
  result.undecided += std::exchange(result.wrong, 0);
  result.unwritten = 0;
  result.largest_allowance = std::max(result.largest_allowance, result.largest_error);
  result.mismatches.clear();
  result.diagnosis.clear();
  result.map.clear();
  result.notes.clear();
}

/// Why a difference may be the job's doing, and not the kernel's.
Strings doubts_about(const Oracle& oracle, const Buffer& buffer, const CheckResult& result) {
  if (buffer.first_put && buffer.allocation->initial() == buffer.first_put &&
      buffer.allocation->state() != Allocation::State::written) {
    return {fmt::format(
        R"(no kernel may write {}, and the reference changes it: check the order of its "args", or say in "expect" what is to be compared)",
        buffer.name)};
  }
  if (!oracle.computes() && 2 * result.wrong > result.compared)
    return {"stored results hold only for the params, the data and the seed that they were made with"};
  return {};
}

/// For an output that a rival has not written at all.
Expected all_unwritten(const Buffer& buffer) {
  Expected expected(buffer, {buffer.name, Array(buffer.layout()).pages.shared(), std::nullopt}, nullptr);
  expected.written = std::make_shared<Bitmap>(buffer.layout().values());
  return expected;
}

}  // namespace

Check implied_check(const Buffer& buffer, const Scope& scope, const Location& location) {
  std::string index = "i";
  while (scope.constants.contains(index) || scope.buffers.contains(index)) index += "i";
  Check check;
  check.that = parse_claim(fmt::format("{0}[{1}] = reference.{0}[{1}]", buffer.name, index), location);
  return check;
}

CheckResult Comparer::compare(Expectation& expectation, Buffer& buffer, Scope scope) {
  // Checks are told apart by their places, and a buffer may get one for the reference and one for the rival.
  const Location location{buffer.spec->location.file,
                          buffer.spec->location.offset + (&expectation == context_.rival ? 1 : 0)};
  const Check& check = checks_.emplace_back(implied_check(buffer, scope, location));
  std::optional<Expected> nothing;
  const Expected* expected = expectation.given(buffer.name);
  if (expected == nullptr && !buffer.first_put) expected = &nothing.emplace(all_unwritten(buffer));
  const bool has_gaps = expected != nullptr && expected->written;
  const ContentsPtr current = buffers_.current(buffer);
  const ContentsPtr got = has_gaps ? expected->without_gaps(*current) : current;
  scope.contents = [&](const std::string& name, Moment moment) {
    if (moment == Moment::before) return buffers_[name].host_put;
    if (moment == Moment::after) return got;
    return has_gaps ? expected->without_gaps(*expected->contents) : expectation.contents_of(buffer);
  };
  CheckResult result = checker_.make_whole(check, scope, expectation);
  if (!result.passed) append(result.notes, doubts_about(expectation.oracle(), buffer, result));
  if (!has_gaps) return result;

  const uint64_t gaps = expected->written->size() - expected->written->count();
  result.compared -= gaps;
  result.undecided = std::min(result.undecided, result.compared - result.wrong);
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

void Comparer::note_unchecked(const Buffer& buffer) {
  const std::string cause =
      fmt::format("{} is an unchecked buffer: the kernel changes it, and the reference does not", buffer.name);
  if (!context_.request.settings.validate) return warnings.push_back(cause);
  buffer.spec->location.raise(Status::failed,
                              "{}\n    have the reference give it, add a check of it, or name what is to be compared, "
                              "as in \"expect\": \"y[i] = reference.y[i]\"",
                              cause);
}

bool Comparer::compare_with_reference(const Scope& scope) {
  if (context_.reference == nullptr || !context_.request.read_from_reference.empty()) return true;
  Expectation& reference = *context_.reference;
  reference.consult(checker_.inquiry());
  std::deque<Buffer>& all = buffers_.all();
  const auto is_given = [&](const Buffer& buffer) { return reference.given(buffer.name) != nullptr; };
  // A reference that changes nothing says that nothing is to change: no match is found, say.
  const auto could_change = [](const Buffer& buffer) {
    return buffer.first_put && buffer.allocation->state() == Allocation::State::written;
  };
  const bool gives_any = std::ranges::any_of(all, is_given);
  const auto is_output = [](const Buffer& buffer) { return !start_of(buffer); };
  if (!gives_any && (std::ranges::any_of(all, is_output) || std::ranges::none_of(all, could_change))) {
    reference.oracle().location.refuse(
        R"(the reference {} gives nothing: it returns no array and writes no buffer; if it adds to an output, give that "fill": 0)",
        reference.oracle().name);
  }

  // Stored results name a buffer that stays as it is to say just that.
  const auto is_changed = [&](const Buffer& buffer) {
    return is_given(buffer) && (!buffer.first_put || first_change(*buffer.first_put, *reference.contents_of(buffer)));
  };
  bool is_meant = !reference.oracle().computes() && std::ranges::any_of(all, is_changed);

  bool passed = true;
  std::vector<const Buffer*> unchecked;
  for (Buffer& buffer : all) {
    if (gives_any ? is_given(buffer) : could_change(buffer)) {
      CheckResult result = compare(reference, buffer, scope);
      // If all stay, one warning will do.
      if (!reference.oracle().computes() && !is_changed(buffer) && std::exchange(is_meant, true)) {
        result.warnings.clear();
        result.may_be_weak = true;
      }
      passed &= result.passed;
      if (result.compared > 0) checker_.record(checks_.back(), std::move(result));
    } else if (!checker_.has_checked(buffer) &&
               std::ranges::none_of(buffer.images, [&](Buffer* image) { return is_given(*image); }) &&
               has_changed(buffers_, buffer)) {
      unchecked.push_back(&buffer);
    }
  }
  for (const Buffer* buffer : passed ? unchecked : std::vector<const Buffer*>()) note_unchecked(*buffer);
  return passed;
}

bool Comparer::compare_with_rival(const Scope& scope, bool is_checked) {
  if (context_.rival == nullptr) return true;
  Expectation& rival = *context_.rival;
  rival.consult(checker_.inquiry());
  std::optional<bool> both_pass;
  if (!is_checked || checker_.results.empty()) both_pass = false;
  const size_t own_checks = checker_.results.size();
  const bool pins_any = std::ranges::any_of(buffers_.all(), [&](Buffer& buffer) { return checker_.pins(buffer); });

  for (Buffer& buffer : buffers_.all()) {
    if (rival.given(buffer.name) == nullptr && !has_changed(buffers_, buffer)) continue;
    const bool is_pinned = checker_.pins(buffer);
    const bool is_scratch = pins_any && buffer.is_passed_on && !checker_.has_checked(buffer);
    CheckResult result = compare(rival, buffer, scope);
    // With checks of the job's own, a buffer that is all zeros on both sides is no gap.
    result.may_be_weak = own_checks > 0;
    // The job's checks know more of what is right than an estimate does.
    if (!result.passed && !both_pass) both_pass = rival.twin().passes_checks();
    if (!result.passed && *both_pass && (is_pinned || is_scratch))
      excuse_difference(result, is_pinned ? "" : ", and it only passes from one launch to another");
    if (!result.passed && *both_pass)
      result.notes.emplace_back("the job's own checks hold on both sides, so both may be right");
    if (!result.passed && !first_difference) first_difference = checker_.results.size();
    if (result.compared > 0) checker_.record(checks_.back(), std::move(result));
  }
  if (checker_.results.size() == own_checks)
    warnings.emplace_back("neither side changes any buffer, so --against compares nothing");
  return !first_difference;
}

}  // namespace clrun
