#pragma once

#include "report/report.hpp"

// Results in plain words, for every kind of report.
namespace clrun {

/// "jobs/gemm.json N=1000"
std::string case_name(const Result& result);

/// "1024/1024 correct, largest error 0"
std::string check_summary(const CheckResult& check);
/// The first wrong values, the pattern and the map of a check that failed.
Strings check_details(const CheckResult& check);
/// "square, global 1024, local 256: 12 us"
std::string launch_summary(const LaunchResult& launch);

/// Its time and resources, or why it cannot win.
std::string variant_summary(const Variant& variant);
/// How the best compares with the job's own params.
std::string gain_text(const Tuning& tuning);
/// "gemm.json n=64"
std::string title_of(const Tuning& tuning);
/// "median 0.9 ms, quartiles ..., 120 samples, noise 1%"
std::string timing_summary(const Timing& timing);
/// "2390 GB/s (80% of 2980)"; empty if the job states no such work.
std::string rate_text(double amount, double seconds, double ceiling, std::string_view unit);

/// Short notes share a row.
Strings note_rows(const PathLine& line);

/// Its own warnings and those of its checks.
Strings warnings_of(const Result& result);
/// Those and its notes, each after its label.
Strings remarks_on(const Result& result);

/// The outcome in one line.
std::string headline(const Result& result);
/// The command that repeats a case, and explains its first wrong element if it has one.
std::string repeat_command(const Result& result);
/// The place and the text of a check that failed, its summary and its details.
std::string failure_text(const CheckResult& check);
/// Everything that is known about why a case did not pass, and the command that repeats it.
std::string failure_text(const Result& result);

/// "interrupted, with 3 cases unfinished"; empty if it was not.
std::string interruption_text(const Report& report);

/// "12 passed, 1 failed, 2 skipped"
std::string tally_text(const std::vector<Result>& results);

}  // namespace clrun
