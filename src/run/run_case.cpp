#include "run/run_case.hpp"

#include <fcntl.h>

#include <algorithm>
#include <cstdio>

#include "base/clock.hpp"
#include "base/files.hpp"
#include "data/formats.hpp"
#include "run/bench.hpp"
#include "run/execution.hpp"
#include "run/print.hpp"
#include "run/sanitizer.hpp"

namespace clrun {
namespace {

/// One run of a case, with what came of it.
struct Attempt {
  Attempt(const Context& context, Marker marker, std::shared_ptr<const PoisonLedger> first_run = nullptr)
      : ledger{marker, std::move(first_run), {}}, execution(context, ledger) {
    try {
      passed = execution.run();
      if (passed) execution.checker.conclude();
    } catch (const Error&) {
      passed = false;
      failure = std::current_exception();
    }
  }

  PoisonLedger ledger;
  Execution execution;
  bool passed = false;
  std::exception_ptr failure;
};

/// During its life, what kernels print is dropped: they have said it once.
class Mute {
 public:
  Mute() : saved_(dup(STDOUT_FILENO)) { redirect(Descriptor(open("/dev/null", O_WRONLY | O_CLOEXEC))); }
  Mute(const Mute&) = delete;
  Mute& operator=(const Mute&) = delete;
  ~Mute() { redirect(saved_); }

 private:
  static void redirect(const Descriptor& to) {
    (void)std::fflush(stdout);
    dup2(to.get(), STDOUT_FILENO);
  }

  Descriptor saved_;
};

/// Runs a case, and again with another poison if some integer still equals the first.
std::unique_ptr<Attempt> attempt_until_sure(const Context& context) {
  auto first = std::make_unique<Attempt>(context, Marker::first);
  if (!first->ledger.has_suspects() || context.session.spoilt) return first;
  const auto first_ledger = std::make_shared<PoisonLedger>(first->ledger);
  // A failure stands even if the second run passes, so only then is the first kept.
  if (first->passed) first.reset();
  const Mute mute;
  auto second = std::make_unique<Attempt>(context, Marker::second, first_ledger);
  return first && second->passed ? std::move(first) : std::move(second);
}

/// A better diagnosis takes the place of the one that there is.
void overrule(CheckResult& check, std::string diagnosis, bool keeps_earlier) {
  if (keeps_earlier && !check.diagnosis.empty()) check.notes.push_back("in this run, " + check.diagnosis);
  check.diagnosis = std::move(diagnosis);
}

std::optional<CheckResult> same_check_in(const Attempt& attempt, const CheckResult& check) {
  const std::vector<CheckResult>& again = attempt.execution.checker.results;
  const auto same = std::ranges::find(again, check.place, &CheckResult::place);
  return same == again.end() ? std::nullopt : std::optional(*same);
}

/// Runs a failure again, to see whether it is the same each time.
bool look_for_race(const Context& context, int runs, CheckResult& failed) {
  for (; runs > 0 && !context.session.spoilt; --runs) {
    const std::optional<CheckResult> same = same_check_in(*attempt_until_sure(context), failed);
    if (same && same->fingerprint == failed.fingerprint) continue;
    overrule(
        failed,
        "the result differs from run to run: a race, or a read of memory that nothing wrote; --sanitize finds where",
        true);
    return true;
  }
  return false;
}

/// Runs a failure again with something else in its outputs, to see whether it depends on that.
void look_for_read_of_output(const Context& context, const Names& outputs, CheckResult& failed) {
  if (outputs.empty() || context.session.spoilt) return;
  const std::optional<CheckResult> same = same_check_in(Attempt(context, Marker::number), failed);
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

/// Runs a quick failure a few more times, for the causes that one run cannot show.
void investigate(const Context& context, const Names& outputs, double seconds, CheckResult& failed) {
  constexpr double time_to_spend = 1;
  constexpr double most_runs = 4;
  // "Never written" may be false, which is worth a longer wait.
  constexpr double time_for_unwritten = 5;
  const Mute mute;
  if (look_for_race(context, static_cast<int>(std::min(most_runs, time_to_spend / seconds)), failed)) return;
  if (seconds < (failed.unwritten > 0 ? time_for_unwritten : time_to_spend))
    look_for_read_of_output(context, outputs, failed);
}

void deliver_buffers(const Context& context, Execution& execution, Result& result) {
  const RunSettings& settings = context.request.settings;
  for (Buffer& buffer : execution.buffers.all()) {
    Names paths;
    if (buffer.spec->save && !settings.searching) paths.push_back(buffer.spec->save->path);
    if (const Setting* asked = find_named(settings.save, buffer.name)) paths.push_back(asked->value);
    for (const std::string& path : paths) {
      if (std::ranges::any_of(result.files, [&](const std::string& file) { return same_file(file, path); }))
        refuse("{} is not saved to {}, which the job reads", buffer.name, path);
      context.stages.begin(Work::save, path);
      write_data(path, buffer.storage->layout, execution.buffers.current(buffer)->all());
    }
    if (contains(settings.print, buffer.name))
      result.printed.push_back(buffer_text(buffer.name, *execution.buffers.current(buffer)));
  }
}

}  // namespace

void run_case(const Context& context, Result& result) {
  const RunSettings& settings = context.request.settings;
  if (context.session.device.info().is_cpu()) context.lock.before_using_device();

  const double start = now();
  std::unique_ptr<Attempt> attempt = attempt_until_sure(context);
  Execution& execution = attempt->execution;
  result.launches = execution.launcher.launches;
  result.checks = execution.checker.results;
  for (const auto& [source, program] : execution.launcher.sources)
    result.files.insert(result.files.end(), source.names.begin(), source.names.end());
  if (settings.sanitize) report_sanitizer_findings(context, execution, result.warnings);
  if (attempt->failure) std::rethrow_exception(attempt->failure);
  result.status = attempt->passed ? Status::passed : Status::failed;
  result.vacuous = attempt->passed && !result.checks.empty() && execution.checker.is_vacuous();
  deliver_buffers(context, execution, result);

  if (attempt->passed && settings.bench.enabled) {
    const Mute mute;
    bench(context, execution, result);
  }
  const auto failed = std::ranges::find(result.checks, false, &CheckResult::passed);
  if (failed == result.checks.end() || settings.searching || settings.sanitize) return;
  if (!execution.launcher.suspicion.empty()) overrule(*failed, execution.launcher.suspicion, true);
  Names outputs;
  for (const Buffer& buffer : execution.buffers.all()) {
    if (buffer.storage->poison) outputs.push_back(buffer.name);
  }
  attempt.reset();
  investigate(context, outputs, now() - start - context.stages.spent(Work::build), *failed);
}

}  // namespace clrun
