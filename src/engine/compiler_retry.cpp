#include "engine/compiler_retry.hpp"

#include <algorithm>

#include "core/base/environment.hpp"

namespace clrun {
namespace {

constexpr std::string_view no_optimisation = "-cl-opt-disable";

/// A case that has taken longer is not run again.
double seconds_for_quick() { return static_cast<double>(environment_size("CLRUN_RETRY_SECONDS").value_or(5)); }

}  // namespace

bool CompilerRetry::suits(const PlannedCase& planned, const Result& result) {
  const CaseOptions& options = planned.request.options;
  const auto failed = std::ranges::find(result.checks, false, &CheckResult::passed);
  return planned.job && result.status == Status::failed && failed != result.checks.end() && !failed->varies &&
         !failed->is_sharp && result.findings.empty() && planned.request.wanted.view.buffer.empty() &&
         options.against.kind != "options" && seconds_for_quick() > 0;
}

CompilerRetry::CompilerRetry(const PlannedCase& planned, Result failure)
    : failure_(std::move(failure)),
      has_reference_kernel_(planned.job->reference &&
                            std::holds_alternative<reference::Kernels>(planned.job->reference->form)) {
  Request plain = planned.full_request();
  plain.wanted = {.details = false};
  plain.options.sanitize = Sanitize::none;
  plain.timeouts.launch = plain.timeouts.step = std::min(plain.timeouts.step, 2 * seconds_for_quick());

  const Strings fast = fast_math_options_of(*planned.job);
  if (!fast.empty() && plain.options.fast_math) {
    tries_.push_back({"--no-fast-math", join(fast, " "), plain});
    tries_.back().request.options.fast_math = false;
  }
  const auto is_optimised = [](const step::Launch* launch) {
    return !contains(launch->program.options, no_optimisation);
  };
  if (std::ranges::any_of(launches_among(planned.job->steps), is_optimised)) {
    tries_.push_back({fmt::format("--options={}", no_optimisation), "optimisation", plain});
    tries_.back().request.options.compiler_words.emplace_back(no_optimisation);
  }
  if (failure_.seconds <= seconds_for_quick()) return;
  for (const Try& each : std::exchange(tries_, {})) untried_.push_back(each.flag);
}

std::optional<Request> CompilerRetry::next() const {
  return taken_ < tries_.size() && notes_.empty() ? std::optional(tries_[taken_].request) : std::nullopt;
}

void CompilerRetry::take(const CaseOutcome& again) {
  const Try& tried = tries_[taken_++];
  if (again.status == Status::timeout) untried_.push_back(tried.flag);
  if (again.status != Status::passed) return;
  untried_.clear();
  // Kernels that are the reference have been built in the other way too.
  const bool has_kernel_reference = !again.against.empty() || has_reference_kernel_;
  notes_ = {fmt::format(
      "it passes without {} ({}), so the cause is the compiler or undefined behaviour in the kernel{}{}", tried.without,
      tried.flag, has_kernel_reference ? " or its reference" : "",
      tried.request.options.fast_math ? "" : "; fast math lets a compiler ignore NaN, infinity and rounding")};
}

Result CompilerRetry::finish() && {
  for (const std::string& flag : untried_)
    notes_.push_back(fmt::format("to see whether it is the compiler: {} {}", failure_.command, flag));
  append(std::ranges::find(failure_.checks, false, &CheckResult::passed)->notes, notes_);
  return std::move(failure_);
}

}  // namespace clrun
