#include "worker/sanitize/sanitizer.hpp"

#include <algorithm>

#include "core/base/environment.hpp"
#include "worker/sanitize/local_size.hpp"

namespace clrun {
namespace {

bool allows_all(const Job& job, std::string_view kind) {
  return std::ranges::any_of(job.allowed_findings, [&](const AllowedFinding& allowed) {
    return allowed.kind == kind && allowed.buffer.empty() && allowed.line == 0;
  });
}

}  // namespace

Sanitizer::Sanitizer(const Setup& setup, const Request& request)
    : setup_(setup),
      request_(request),
      // Within the budget, a copy takes longer to build than to run.
      options_{.is_bounds_only = allows_all(setup.job, "race") && allows_all(setup.job, "uninitialised"),
               .inlines_hooks = request.options.sanitize == Sanitize::all},
      judges_copy_(!environment("CLRUN_JUDGE_COPY").empty()),
      findings_(setup.job) {}

bool Sanitizer::prepare(UserProgram& program, const std::string& kernel) {
  if (request_.options.sanitize == Sanitize::none || !request_.loss_of_copy.empty()) return false;
  setup_.timeline.begin(Work::sanitize, kernel);
  setup_.timeline.note_copy_building(true);
  return program.start_checked_kernel(kernel, options_, request_.uses_cache);
}

bool Sanitizer::check(const ReadyLaunch& launch) {
  if (request_.options.sanitize == Sanitize::none || std::ranges::count(launch.range.global, 0) > 0) return false;
  ++launches_;
  check_images(launch);
  const bool is_in_full =
      request_.options.sanitize == Sanitize::all || launch.number == 1 || work_ < budget::for_repeats;
  if (!is_in_full && !launch.is_last && !std::has_single_bit(launch.number)) return false;
  bool is_done = false;
  try {
    if (!request_.loss_of_copy.empty()) refuse("{}", request_.loss_of_copy);
    is_done = examine_copy(launch, is_in_full ? budget::whole : budget::sample);
  } catch (const std::exception&) {
    const Error error = as_error(std::current_exception());
    is_lost_ = error.status() != Status::invalid;
    if (is_lost_) throw;
    add_once(refusals_, fmt::format("memory was not checked in {}: {}", launch.signature.name, error.what()));
  }
  if (may_do_harm_ && !setup_.session.device.info().is_cpu())
    raise(Status::failed, "the kernel itself was not run, since that could harm the device");
  return is_done;
}

Groups Sanitizer::groups_of(const ReadyLaunch& launch, const checked::Copy& copy) {
  // With one size for all launches, a driver compiles the copy only once.
  constexpr size_t usual_size = 64;
  return groups_for_copy(launch, copy.sees_groups, usual_size, setup_.session);
}

bool Sanitizer::examine_copy(const ReadyLaunch& launch, uint64_t most_work) {
  setup_.timeline.begin(Work::sanitize, launch.signature.name);

  const CheckedKernel& kernel = launch.program.checked_kernel(launch.signature.name, options_, request_.uses_cache);
  setup_.timeline.note_copy_building(false);
  CopyLaunch copy(setup_, launch, kernel, groups_of(launch, kernel.copy), memory_);
  const auto hear = [&](const Examination& examination) {
    const std::string earlier = std::exchange(long_loop_, long_loop_among(examination.faults, kernel));
    if (!examination.faults.empty() || !earlier.empty())
      take(findings_for(examination.faults, kernel, copy.objects()), launch);
  };
  Examination examination;
  // Even under --sanitize a limited run comes first, since only that can tell where a kernel hangs.
  if (request_.options.sanitize != Sanitize::all || copy.can_be_sampled())
    hear(examination = examine(copy, most_work, kernel.copy.may_wait));
  if (request_.options.sanitize == Sanitize::all && !examination.is_whole() && !findings_.failure())
    hear(examination = examine_all(copy));
  work_ += std::max(examination.work, budget::for_a_launch);
  ++checked_launches_;
  has_unseen_stores_ |= kernel.copy.has_unseen_stores;
  least_share_ = std::min(least_share_, examination.share);
  is_cut_short_ |= examination.is_cut_short;
  if (judges_copy_) copy.run_for_results();
  return judges_copy_;
}

void Sanitizer::check_images(const ReadyLaunch& launch) {
  for (const TakenBuffer& written : launch.buffers) {
    const auto is_image = [](const TakenBuffer& taken) { return taken.image != nullptr || taken.buffer->is_image(); };
    const auto reads_it = [&](const TakenBuffer& other) {
      return other.buffer == written.buffer && is_image(other) && !other.writes;
    };
    if (!written.writes || !is_image(written) || std::ranges::none_of(launch.buffers, reads_it)) continue;
    const std::string& name = (written.image != nullptr ? written.image : written.buffer)->name;
    take(
        {{"image",
          name,
          fmt::format(
              "{} takes the same image, {}, both to read and to write, so what it reads is undefined; write to another",
              launch.signature.name, name),
          {{written.location.place(), ""}},
          ""}},
        launch);
  }
}

void Sanitizer::take(const std::vector<SanitizerFinding>& findings, const ReadyLaunch& launch) {
  Strings when;
  if (launch.number > 1) when.push_back(fmt::format("launch {} of {}", launch.number, launch.signature.name));
  if (!launch.variables.empty()) when.push_back(launch.variables);
  Strings files = launch.program.source().file_names();
  for (const Source::Line& line : launch.program.source().lines) add_once(files, line.start.file);
  std::erase(files, "");
  for (const SanitizerFinding& finding : findings)
    may_do_harm_ |= findings_.add(finding, files, join(when)) && finding.is_harmful();
  const std::optional<Error> failure = findings_.failure();
  setup_.timeline.forewarn(
      {failure ? failure->what() : "", failure ? failure->findings() : std::vector<Finding>(), long_loop_});
}

std::optional<Error> Sanitizer::conclude(CaseOutcome& outcome) {
  memory_ = {};
  if (is_lost_ && !findings_.failure()) outcome.lost_in = KernelCopy::checked;
  outcome.accepted_findings = findings_.accepted();
  outcome.allowances = findings_.allowances();
  if (outcome.accepted_findings > 0)
    outcome.warnings.push_back(
        fmt::format(R"({} accepted, by the job's "allow")", counted(outcome.accepted_findings, "finding")));
  if (checked_launches_ > 0) {
    Strings limits;
    if (checked_launches_ < launches_)
      limits.push_back(fmt::format("{} of {}", checked_launches_, counted(launches_, "launch")));
    if (least_share_ < 1)
      limits.push_back(fmt::format("{}{:.2g}% of the work-items", launches_ > 1 ? "at least " : "",
                                   std::min(99.0, 100 * least_share_)));
    if (is_cut_short_) limits.emplace_back("some work-items only in part");
    Strings kinds{"bounds"};
    if (!options_.is_bounds_only) kinds.emplace_back("races");
    if (!options_.is_bounds_only && !has_unseen_stores_) kinds.emplace_back("unset values");
    outcome.sanitized = fmt::format("{}, barriers and arithmetic checked {}", join(kinds),
                                    limits.empty() ? "in full" : fmt::format("on a sample: {}", join(limits)));
  }
  if (std::optional<Error> failure = findings_.failure()) return failure;
  if (request_.options.sanitize == Sanitize::all && !refusals_.empty())
    return Error(Status::error, join(refusals_, "\n"));
  append(outcome.notes, refusals_);
  return std::nullopt;
}

}  // namespace clrun
