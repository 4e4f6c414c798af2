#include "report/words.hpp"

#include <algorithm>

namespace clrun {
namespace {

std::string mismatch_text(const Mismatch& mismatch) {
  std::string text = mismatch.element + ": " + (mismatch.got.empty() ? "never written" : "got " + mismatch.got);
  text += fmt::format(", wanted {}", mismatch.wanted);
  if (!mismatch.got.empty() && !mismatch.allowed.empty()) text += " " + mismatch.allowed;
  return mismatch.inputs.empty() ? text : fmt::format("{}  from {}", text, join(mismatch.inputs));
}

}  // namespace

std::string case_name(const Result& result) {
  return result.varied.empty() ? result.job : result.job + " " + settings_text(result.varied, " ");
}

std::string check_summary(const CheckResult& check) {
  std::string text =
      fmt::format("{}/{} correct", check.compared - check.wrong - check.undecided - check.rounded, check.compared);
  if (check.rounded > 0) text += fmt::format(", {} off by a rounding", check.rounded);
  if (check.undecided > 0) text += fmt::format(", {} undecided", check.undecided);
  if (check.wrong > 0) text += fmt::format(", {} {}", check.wrong, check.passed ? "within \"outliers\"" : "wrong");
  if (check.unwritten > 0) text += fmt::format(" ({} never written)", check.unwritten);
  if (check.passed || check.largest_error > 0) text += fmt::format(", largest error {:.3g}", check.largest_error);
  // Reports of release 1.0 have no tolerance.
  if (check.passed && (check.largest_tolerance > 0 || check.largest_error == 0 || check.wrong > 0))
    text += fmt::format(", largest tolerance {:.3g}", check.largest_tolerance);
  if (check.estimated) text += check.passed ? " (an estimate)" : "; the tolerance is an estimate";
  return check.when.empty() ? text : fmt::format("{}, at {}", text, check.when);
}

Strings check_details(const CheckResult& check) {
  Strings lines;
  for (const Mismatch& mismatch : check.mismatches) lines.push_back(mismatch_text(mismatch));
  if (!check.in_double.empty()) lines.push_back(check.in_double);
  if (!check.diagnosis.empty()) lines.push_back("pattern: " + check.diagnosis);
  lines.insert(lines.end(), check.map.begin(), check.map.end());
  for (const std::string& note : check.notes) lines.push_back("note: " + note);
  return lines;
}

std::string launch_summary(const LaunchResult& launch) {
  return fmt::format("{}, global {}{}: {}{}", launch.kernel, extents_text(launch.global),
                     launch.local.empty() ? "" : ", local " + extents_text(launch.local), seconds_text(launch.seconds),
                     launch.count == 1 ? "" : " in " + counted(launch.count, "launch"));
}

std::string variant_summary(const Variant& variant) {
  if (!has_succeeded(variant.status)) return variant.reason;
  const std::string needs = resources_text(variant.resources);
  return seconds_text(variant.timing.median) + (needs.empty() ? "" : ", " + needs);
}

std::string title_of(const Tuning& tuning) {
  return tuning.size.empty() ? tuning.job : tuning.job + " " + settings_text(tuning.size, " ");
}

std::string gain_text(const Tuning& tuning) {
  if (tuning.own_seconds == 0) return "the job's own params do not pass";
  if (tuning.own_seconds <= tuning.seconds)
    return "no variant that passes is surely faster, so the job's own params stay";
  return fmt::format("{:.2f}x over the job's own params ({})", tuning.own_seconds / tuning.seconds,
                     seconds_text(tuning.own_seconds));
}

std::string timing_summary(const Timing& timing) {
  return fmt::format("median {}, quartiles {} to {}, minimum {}, {}, noise {:.1f}%", seconds_text(timing.median),
                     seconds_text(timing.lower_quartile), seconds_text(timing.upper_quartile),
                     seconds_text(timing.minimum), counted(timing.samples, "sample"), 100 * timing.noise);
}

std::string rate_text(double amount, double seconds, double ceiling, std::string_view unit) {
  if (amount <= 0 || seconds <= 0) return "";
  const auto giga = [](double rate) {
    return rate >= 1e11 ? fmt::format("{:.0f}", rate / 1e9) : fmt::format("{:.3g}", rate / 1e9);
  };
  const double rate = amount / seconds;
  return fmt::format("{} {}{}", giga(rate), unit,
                     ceiling > 0 ? fmt::format(" ({:.0f}% of {})", 100 * rate / ceiling, giga(ceiling)) : "");
}

Strings note_rows(const PathLine& line) {
  constexpr size_t widest = 70;
  Strings rows;
  for (const std::string& note : line.notes) {
    if (rows.empty() || rows.back().size() + note.size() > widest) {
      rows.push_back(note);
    } else {
      rows.back() += "; " + note;
    }
  }
  return rows;
}

Strings warnings_of(const Result& result) {
  Strings warnings;
  for (const CheckResult& check : result.checks) {
    for (const std::string& warning : check.warnings)
      warnings.push_back(result.checks.size() > 1 ? check.place.text() + ": " + warning : warning);
  }
  warnings.insert(warnings.end(), result.warnings.begin(), result.warnings.end());
  return warnings;
}

Strings remarks_on(const Result& result) {
  Strings remarks;
  for (const std::string& warning : warnings_of(result)) remarks.push_back("warning: " + warning);
  for (const std::string& note : result.notes) remarks.push_back("note: " + note);
  return remarks;
}

std::string headline(const Result& result) {
  // A build log may begin with warnings.
  const bool is_log = result.status == Status::build_error && !result.findings.empty();
  if (!result.message.empty()) return std::string(split(is_log ? result.findings[0].text : result.message, '\n')[0]);
  if (result.checks.empty()) return result.launches.empty() ? "builds" : "no check";
  CheckResult all;
  for (const CheckResult& check : result.checks) {
    if (!check.passed) return check_summary(check);
    all.add(check);
  }
  return check_summary(all);
}

std::string repeat_command(const Result& result) {
  const bool explains = !result.command.empty() && !result.first_wrong.empty() && result.mutation.found == 0;
  return result.command + (explains ? " --explain " + shell_quoted(result.first_wrong) : "") +
         (result.program.empty() ? "" : " -- " + result.program);
}

std::string failure_text(const CheckResult& check) {
  Strings lines = check_details(check);
  lines.insert(lines.begin(), {fmt::format("{}: {}", check.place.text(), check.that), check_summary(check)});
  return join(lines, "\n");
}

std::string failure_text(const Result& result) {
  Strings lines;
  for (const CheckResult& check : result.checks) {
    if (!check.passed) lines.push_back(failure_text(check));
  }
  append(lines, remarks_on(result));
  if (!result.message.empty()) lines.push_back(result.message);
  if (!result.command.empty()) lines.push_back("repeat: " + repeat_command(result));
  return join(lines, "\n");
}

std::string interruption_text(const Report& report) {
  if (!report.interrupted) return "";
  if (report.unfinished.empty()) return "interrupted before the end";
  return fmt::format("interrupted, with {} unfinished", counted(report.unfinished.size(), "case"));
}

std::string tally_text(const std::vector<Result>& results) {
  std::string text = fmt::format("{} passed, {} failed", std::ranges::count(results, Status::passed, &Result::status),
                                 std::ranges::count_if(results, &Result::is_failure));
  for (const auto& [status, words] : {std::pair{Status::inconclusive, "inconclusive"},
                                      {Status::ran, "ran with no check"},
                                      {Status::skipped, "skipped"}}) {
    if (const auto count = std::ranges::count(results, status, &Result::status); count > 0)
      text += fmt::format(", {} {}", count, words);
  }
  return text;
}

}  // namespace clrun
