#include "worker/checks/investigate.hpp"

#include <algorithm>

#include "core/platform/streams.hpp"

namespace clrun {
namespace {

/// A better diagnosis takes the place of the one that there is.
void overrule(CheckResult& check, std::string diagnosis, bool keeps_earlier) {
  if (keeps_earlier && !check.diagnosis.empty()) check.notes.push_back("in this run, " + check.diagnosis);
  check.diagnosis = std::move(diagnosis);
}

std::optional<CheckResult> same_check_in(const CheckedRun& attempt, const CheckResult& check) {
  const std::vector<CheckResult>& again = attempt.written.results;
  const auto same = std::ranges::find(again, check.place, &CheckResult::place);
  return same == again.end() ? std::nullopt : std::optional(*same);
}

/// Runs a failure again, to see whether it is the same each time.
bool look_for_race(const Setup& setup, const CheckPlan& plan, int runs, CheckResult& failed) {
  for (; runs > 0 && !setup.session.memory_damaged; --runs) {
    const std::optional<CheckResult> same = same_check_in(*run_until_sure(setup, plan), failed);
    if (same && same->fingerprint == failed.fingerprint) continue;
    overrule(failed, "the result differs from run to run: a race, or a read of memory that nothing wrote", true);
    return failed.varies = true;
  }
  return false;
}

/// Runs a failure again with something else in its outputs, to see whether it depends on that.
void look_for_read_of_output(const Setup& setup, const CheckPlan& plan, const Strings& outputs, CheckResult& failed) {
  if (outputs.empty() || setup.session.memory_damaged) return;
  const std::optional<CheckResult> same = same_check_in(CheckedRun(setup, plan, PoisonLedger(Marker::number)), failed);
  const bool depends = same && (same->unwritten == failed.unwritten ? same->fingerprint != failed.fingerprint
                                                                    : 2 * same->unwritten < failed.unwritten);
  if (!depends) return;
  overrule(failed,
           fmt::format("{} is read before it is written, and an output starts as a marker (for floats NaN, which even "
                       "0 * NaN keeps); write it first, or give it \"fill\": 0",
                       outputs.size() == 1 ? outputs[0] : "one of " + join(outputs)),
           false);
  // What looked unwritten was written, with the marker's own NaN.
  if (same->unwritten > 0) return;
  failed.unwritten = 0;
  for (Mismatch& mismatch : failed.mismatches) {
    if (mismatch.got.empty()) mismatch.got = "nan";
  }
}

}  // namespace

void investigate(const Setup& setup, const CheckPlan& plan, std::unique_ptr<CheckedRun> attempt, double seconds,
                 CheckResult& failed) {
  constexpr double time_to_spend = 1;
  constexpr double most_runs = 4;
  // "Never written" may be false, which is worth a longer wait.
  constexpr double time_for_unwritten = 5;

  // Such a program is built again for each run.
  if (setup.session.builds.have_kept_state()) seconds += setup.timeline.spent(Work::build) / most_runs;
  const Launcher& launcher = attempt->execution.launcher;
  if (!launcher.suspicion.empty()) overrule(failed, launcher.suspicion, false);
  Strings outputs;
  for (const Buffer& buffer : attempt->execution.buffers.all()) {
    if (buffer.allocation->poison()) outputs.push_back(buffer.name);
  }
  attempt.reset();
  const MutedOutput muted;
  if (look_for_race(setup, plan, static_cast<int>(std::min(most_runs, time_to_spend / seconds)), failed)) return;
  if (seconds < (failed.unwritten > 0 ? time_for_unwritten : time_to_spend))
    look_for_read_of_output(setup, plan, outputs, failed);
}

}  // namespace clrun
