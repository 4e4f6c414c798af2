#include <algorithm>
#include <span>

#include "report/formats.hpp"
#include "report/words.hpp"

namespace clrun {
namespace {

/// `missing` more cases count as errors.
std::string counts_of(std::span<const Result> results, size_t missing = 0) {
  size_t failures = 0;
  size_t errors = missing;
  double seconds = 0;
  for (const Result& result : results) {
    failures += result.status == Status::failed ? 1 : 0;
    errors += !result.is_good() && result.status != Status::failed ? 1 : 0;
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
  if (result.status == Status::skipped)
    xml += fmt::format("      <skipped message=\"{}\"/>\n", markup_escaped(result.message));
  if (!result.is_good()) {
    xml += fmt::format("      <{0} type=\"{1}\" message=\"{2}\">{3}</{0}>\n",
                       result.status == Status::failed ? "failure" : "error", name_of(result.status),
                       markup_escaped(headline(result)), markup_escaped(failure_text(result)));
  }
  if (!result.output.empty()) xml += fmt::format("      <system-out>{}</system-out>\n", markup_escaped(result.output));
  if (result.status == Status::passed && !result.checks.empty()) {
    std::string proved = headline(result);
    for (const std::string& warning : warnings_of(result)) proved += "\nwarning: " + warning;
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
                       std::ranges::count(cases, Status::skipped, &Result::status));
    for (const Result& result : cases) xml += test_case(result);
    xml += "  </testsuite>\n";
    first += static_cast<ptrdiff_t>(cases.size());
  }
  if (!unfinished.empty()) xml += unfinished_suite(unfinished, interruption_text(report));
  return xml + "</testsuites>\n";
}

}  // namespace clrun
