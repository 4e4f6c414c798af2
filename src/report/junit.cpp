#include <algorithm>
#include <span>

#include "report/formats.hpp"
#include "report/words.hpp"

namespace clrun {
namespace {

/// JUnit knows no third verdict. A case that is inconclusive must not be green, and one that only ran has tested
/// nothing.
bool counts_as_failure(const Result& result) {
  return result.status == Status::failed || result.status == Status::inconclusive;
}
bool counts_as_skipped(const Result& result) {
  return result.status == Status::skipped || result.status == Status::ran;
}

/// `missing` more cases count as errors.
std::string counts_of(std::span<const Result> results, size_t missing = 0) {
  size_t failures = 0;
  size_t errors = missing;
  double seconds = 0;
  for (const Result& result : results) {
    failures += counts_as_failure(result) ? 1U : 0U;
    errors += !result.is_good() && !counts_as_failure(result) ? 1U : 0U;
    seconds += result.seconds;
  }
  return fmt::format(R"(tests="{}" failures="{}" errors="{}" time="{:.3f}")", results.size() + missing, failures,
                     errors, seconds);
}

std::string test_case(const Result& result) {
  const std::string name = result.column == 0
                               ? case_name(result)
                               : fmt::format("{} on {}: {}", case_name(result), result.column - 1, result.device);
  std::string xml = fmt::format("    <testcase classname=\"{}\" name=\"{}\" time=\"{:.3f}\">\n",
                                markup_escaped(result.job), markup_escaped(name), result.seconds);
  if (counts_as_skipped(result))
    xml += fmt::format("      <skipped message=\"{}\"/>\n",
                       markup_escaped(result.message.empty() ? "ran, with no check" : result.message));
  if (!result.is_good()) {
    xml += fmt::format("      <{0} type=\"{1}\" message=\"{2}\">{3}</{0}>\n",
                       counts_as_failure(result) ? "failure" : "error", name_of(result.status),
                       markup_escaped(headline(result)), markup_escaped(failure_text(result)));
  }
  if (!result.output.empty()) xml += fmt::format("      <system-out>{}</system-out>\n", markup_escaped(result.output));
  if (result.status == Status::passed && !result.checks.empty()) {
    std::string proved = headline(result);
    for (const std::string& remark : remarks_on(result)) proved += "\n" + remark;
    xml += fmt::format("      <system-err>{}</system-err>\n", markup_escaped(proved));
  }
  return xml + "    </testcase>\n";
}

/// An error for each case without a result, so that a run which was cut short is never green.
std::string unfinished_suite(const Strings& names, std::string_view cause) {
  std::string xml = fmt::format("  <testsuite name=\"unfinished\" {} skipped=\"0\">\n", counts_of({}, names.size()));
  for (const std::string& name : names) {
    xml += fmt::format(
        "    <testcase classname=\"unfinished\" name=\"{}\" time=\"0.000\">\n"
        "      <error type=\"interrupted\" message=\"{}\"/>\n    </testcase>\n",
        markup_escaped(name), markup_escaped(cause));
  }
  return xml + "  </testsuite>\n";
}

}  // namespace

std::string junit_xml(const Report& report) {
  const Strings unfinished =
      report.interrupted && report.unfinished.empty() ? Strings{"the rest of the run"} : report.unfinished;
  std::string xml = fmt::format("<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites name=\"clrun\" {}>\n",
                                counts_of(report.results, unfinished.size()));
  for (auto first = report.results.begin(); first != report.results.end();) {
    const std::span cases(first, std::find_if(first, report.results.end(),
                                              [&](const Result& result) { return result.job != first->job; }));
    xml += fmt::format("  <testsuite name=\"{}\" {} skipped=\"{}\">\n", markup_escaped(first->job), counts_of(cases),
                       std::ranges::count_if(cases, counts_as_skipped));
    for (const Result& result : cases) xml += test_case(result);
    xml += "  </testsuite>\n";
    first += static_cast<ptrdiff_t>(cases.size());
  }
  if (!unfinished.empty()) xml += unfinished_suite(unfinished, interruption_text(report));
  return xml + "</testsuites>\n";
}

}  // namespace clrun
