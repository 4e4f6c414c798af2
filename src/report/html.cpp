#include <algorithm>
#include <map>
#include <set>

#include "report/figures.hpp"
#include "report/formats.hpp"
#include "report/html_parts.hpp"
#include "report/mutants.hpp"
#include "report/words.hpp"

namespace clrun {
namespace {

/// Of the cases of one part of the page, so many start unfolded.
constexpr size_t most_open = 3;

std::string_view class_of(Status status) { return is_failure(status) ? "bad" : name_of(status); }

/// A picture takes the place of a map in text.
std::string failure_html(Result result) {
  for (CheckResult& check : result.checks) {
    if (!check.picture.pixels.empty()) check.map.clear();
  }
  return element("pre", failure_text(result));
}

std::string details_of(const Result& result) {
  std::string html = result.is_good() ? "" : failure_html(result);
  for (const std::string& remark : result.is_good() ? remarks_on(result) : Strings()) html += element("p", remark);
  if (!result.output.empty()) html += element("pre", result.output);
  for (const std::string& printed : result.printed) html += element("pre", printed);
  const BenchResult& bench = result.bench;
  Strings facts{rate_text(bench.bytes, bench.timing.median, bench.ceiling.bytes_per_second, "GB/s"),
                rate_text(bench.flops, bench.timing.median, bench.ceiling.flops_per_second, "GFLOP/s"),
                bench.comparison, bench.against.words};
  if (!result.profile.kernels.empty()) facts.erase(facts.begin(), facts.begin() + 2);
  std::erase(facts, "");
  if (!facts.empty()) html += element("p", join(facts, "; "));
  html += join(result.explanations, "", explanation_html) + profile_html(result);
  for (const CheckResult& check : result.checks) html += picture_figures(check.picture);
  return html + distribution_figure(bench.timing) + mutants_html(result.mutation);
}

/// The kernels that it launches, or its job if it has got to none.
std::string kernels_of(const Result& result) {
  Strings kernels;
  for (const LaunchResult& launch : result.launches) add_once(kernels, launch.kernel);
  return kernels.empty() ? result.job : join(kernels);
}

/// Whether a user who has made the report wants to see more of it than a line.
bool is_of_interest(const Result& result) {
  return !result.is_good() || !result.explanations.empty() || !result.profile.kernels.empty() ||
         std::ranges::any_of(result.mutation.mutants, &Mutant::lives);
}

std::string case_html(const Result& result, bool names_device, bool is_open) {
  const std::string line = fmt::format(
      "{} {} {}", element("span", name_of(result.status), class_of(result.status)), markup_escaped(case_name(result)),
      element("span", (names_device ? "on " + result.device + ": " : "") + headline(result), "quiet"));
  const std::string words =
      markup_escaped(join({std::string(name_of(result.status)), case_name(result), kernels_of(result),
                           names_device ? result.device : "", headline(result)},
                          " "));
  const std::string details = details_of(result);
  if (details.empty()) return fmt::format("<div class=\"case\" data-words=\"{}\">{}</div>\n", words, line);
  return fmt::format("<details class=\"case\" data-words=\"{}\"{}><summary>{}</summary><div>\n{}</div></details>\n",
                     words, is_open ? " open" : "", line, details);
}

std::string cases_by_kernel(const std::vector<const Result*>& results, bool names_devices) {
  std::map<std::string, std::vector<const Result*>> by_kernel;
  for (const Result* result : results) by_kernel[kernels_of(*result)].push_back(result);
  std::string html;
  size_t open = 0;
  for (const auto& [kernels, cases] : by_kernel) {
    html += "<section class=\"kernel\">" + element("h3", kernels) + "\n";
    for (const Result* result : cases)
      html += case_html(*result, names_devices, is_of_interest(*result) && open++ < most_open);
    html += "</section>\n";
  }
  return html;
}

/// Failures, then what is inconclusive, and then the rest folded away.
std::string cases_html(const std::vector<Result>& results, bool names_devices) {
  std::vector<const Result*> failed;
  std::vector<const Result*> inconclusive;
  std::vector<const Result*> rest;
  for (const Result& result : results)
    (result.is_failure() ? failed : result.is_good() ? rest : inconclusive).push_back(&result);
  std::string html;
  for (const auto& [title, cases] : {std::pair{"Failed", &failed}, {"Inconclusive", &inconclusive}}) {
    if (!cases->empty())
      html += fmt::format("<section class=\"part\"><h2>{}</h2>\n{}</section>\n", title,
                          cases_by_kernel(*cases, names_devices));
  }
  if (rest.empty()) return html;
  const bool have_all_passed =
      std::ranges::all_of(rest, [](const Result* each) { return each->status == Status::passed; });
  const bool starts_open =
      rest.size() <= most_open || std::ranges::any_of(rest, [](const Result* each) { return is_of_interest(*each); });
  return html + fmt::format("<details class=\"part folded\"{}><summary><h2>{} ({})</h2></summary>\n{}</details>\n",
                            starts_open ? " open data-starts" : "",
                            have_all_passed ? "Passed" : "Passed, ran or skipped", rest.size(),
                            cases_by_kernel(rest, names_devices));
}

std::string tuning_section(const Tuning& tuning) {
  std::string html = element("h2", "Tuning of " + title_of(tuning));
  html += element("p", fmt::format("{} of {} on {}. The best takes {}. Gain: {}.", tuning.variants.size(),
                                   counted(tuning.space, "variant"), tuning.device, seconds_text(tuning.seconds),
                                   gain_text(tuning)));
  html +=
      element("pre", tuning.options) + landscape_figures(tuning) + "<details><summary>Every variant</summary><table>\n";
  std::vector<Variant> variants = tuning.variants;
  std::ranges::stable_sort(variants, {},
                           [](const Variant& variant) { return std::pair(variant.status, variant.timing.median); });
  for (const Variant& variant : variants) {
    html += fmt::format("<tr>{}{}{}</tr>\n", element("td", settings_text(variant.params)),
                        element("td", name_of(variant.status), class_of(variant.status)),
                        element("td", variant_summary(variant)));
  }
  return html + "</table></details>\n";
}

}  // namespace

std::string html_page(const Report& report) {
  std::set<std::string> devices;
  for (const Result& result : report.results) devices.insert(result.device);
  devices.erase("");
  const std::string title =
      "clrun: " + tally_text(report.results) + (report.interrupted ? " (" + interruption_text(report) + ")" : "");
  const std::string rooflines = roofline_figures(report.results);
  return fmt::format(
      "{}<header>{}{}<input type=\"search\" placeholder=\"Filter by job, kernel or status\" aria-label=\"Filter\" "
      "oninput=\"filter(this.value)\"></header>\n{}{}{}</html>\n",
      page_start(), element("h1", title), devices.size() == 1 ? element("span", "on " + *devices.begin(), "quiet") : "",
      cases_html(report.results, devices.size() > 1), rooflines.empty() ? "" : "<h2>Roofline</h2>\n" + rooflines,
      join(report.best, "", tuning_section));
}

}  // namespace clrun
