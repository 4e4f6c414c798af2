#include "worker/checks/stored_check.hpp"

#include <algorithm>

#include "check/compare/inspect.hpp"

namespace clrun {
namespace {

void excuse_rounding(CheckResult& result) {
  result.warnings = {fmt::format("{} off by up to {:.3g}, since the captured kernel rounds otherwise here",
                                 counted(result.wrong, "value") + (result.wrong == 1 ? " is" : " are"),
                                 result.largest_error)};

  result.in_double.clear();
  result.rounded += result.wrong;
  result.excuse();
}

class StoredCheck : StoredBuffer {
 public:
  explicit StoredCheck(const StoredBuffer& stored)
      : StoredBuffer(stored),
        buffers_(written.input().buffers),
        before_(start_of(buffer)),
        wanted_(plan.reference->contents_of(buffer)),
        got_(buffers_.current(buffer)),
        lens_(lens_by_rule(buffers_, buffer, *plan.reference)) {}

  CheckResult run() {
    const Comparing& rule = buffer.spec->comparing;
    if (rule.as == Comparing::As::unordered) return against_files(job.captured && is_reordering(*wanted_, *got_));
    const size_t blank =
        before_ && first_change(*before_, *wanted_) ? lens_.blank_what_stays({before_, wanted_, got_}) : 0;
    CheckResult result;
    if (rule.tolerance.states_tolerance() || (job.captured && !first_change(*wanted_, *got_))) {
      result = against_files(true);
    } else {
      result = rule.as == Comparing::As::fixed_point ? against_files(false) : without_rule();
      if (job.captured && !job.captured->program.is_empty() && (result.passed || result.may_be_rounding))
        ask_captured_kernel(result);
    }
    const uint64_t counted_anyway = result.wrong + result.rounded;
    result.compared -=
        std::min<uint64_t>(result.compared - counted_anyway, blank * got_->layout.type().leaves().size());
    result.undecided = std::min(result.undecided, result.compared - counted_anyway);
    return result;
  }

 private:
  CheckResult against_files(bool is_exact) { return compare(*plan.reference, lens_, is_exact); }

  bool rounding_moves(const std::vector<size_t>& values) {
    const ContentsPtr exact = written.result_in_double(buffer, scope);
    const auto is_moved = [&](size_t value) {
      return exact->layout.read(exact->all(), value) != got_->layout.read(got_->all(), value);
    };
    return exact && 2 * static_cast<size_t>(std::ranges::count_if(values, is_moved)) > values.size();
  }

  /// Returns the rule.
  std::string suggest(std::string_view sight, std::string_view way, CheckResult& result) const {
    std::string rule = rule_text(job, buffer.name, "compare", way);
    result.notes.push_back(fmt::format("{}; if that is meant, add the rule {}", sight, rule));
    return rule;
  }

  CheckResult without_rule() {
    const std::vector<size_t> misses = fixed_point_misses(*got_, *wanted_);
    const bool is_rounded = !misses.empty() && rounding_moves(misses);
    // Only what the kernel itself has once given is known to be no more exact than its floats.
    const bool is_fixed_point = is_rounded && job.captured;
    if (is_fixed_point) lens_.take_as_fixed_point(buffers_.starts(), before_, wanted_);
    CheckResult result = against_files(!misses.empty() && !is_rounded);
    if (result.passed && is_fixed_point)
      result.notes.emplace_back("these integers come from floats, and are compared as floats");
    if (result.passed) return result;
    if (is_reordering(*wanted_, *got_)) {
      result.cure = suggest("these are the stored values in another order", "unordered", result);
    } else if (!misses.empty() && !is_fixed_point) {
      suggest("a near miss, as when these integers are floats in fixed point", "fixed_point", result);
    }
    return result;
  }

  /// Stored results have the rounding of their own run, which could hide a small fault. The kernel that gave them has
  /// none in double. And other rounding is the driver's doing only if that kernel rounds alike here.
  void ask_captured_kernel(CheckResult& result) {
    if (plan.captured == nullptr && result.may_be_rounding) excuse_rounding(result);
    if (plan.captured == nullptr) return;
    try {
      plan.captured->consult(written.input());
    } catch (const Error& error) {
      result.warnings.push_back(fmt::format("a small fault would pass, since {}", split(error.what(), '\n')[0]));
      return;
    }
    CheckResult sharp = compare(*plan.captured, lens_, false);
    if (result.may_be_rounding) {
      if (sharp.passed) excuse_rounding(result);
    } else if (!sharp.passed || sharp.is_sharp) {
      result = std::move(sharp);
      if (!result.passed)
        result.notes = {"these are the results of the kernel as it is now and as it was captured, both on this device"};
    } else if (!sharp.in_double.empty()) {
      result.in_double = sharp.in_double;
    }
  }

  Buffers& buffers_;
  ContentsPtr before_, wanted_, got_;
  Lens lens_;
};

}  // namespace

CheckResult compare_with_stored(const StoredBuffer& stored) { return StoredCheck(stored).run(); }

Lens lens_by_rule(Buffers& buffers, const Buffer& buffer, const CaseReference& reference) {
  Lens lens(buffer.name);
  if (buffer.spec->comparing.as == Comparing::As::unordered) lens.sort();
  if (buffer.spec->comparing.as == Comparing::As::fixed_point)
    lens.take_as_fixed_point(buffers.starts(), start_of(buffer), reference.contents_of(buffer));
  return lens;
}

}  // namespace clrun
