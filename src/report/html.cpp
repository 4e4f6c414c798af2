#include <algorithm>

#include "report/figures.hpp"
#include "report/formats.hpp"
#include "report/mutants.hpp"
#include "report/words.hpp"

namespace clrun {
namespace {

constexpr std::string_view head = R"(<!DOCTYPE html>
<html lang="en"><meta charset="utf-8"><meta name="viewport" content="width=device-width">
<title>clrun report</title>
<style>
:root { color-scheme: light dark; --good: #1a8a4a; --bad: #d03030; --accent: #2f6fd0; --faint: #8883; }
body { font: 15px/1.45 system-ui, sans-serif; max-width: 70rem; margin: 2rem auto; padding: 0 1rem; }
h2 { margin-top: 2.2rem; border-bottom: 1px solid var(--faint); }
table { border-collapse: collapse; }
th, td { text-align: left; vertical-align: top; padding: .2rem 1.2rem .2rem 0; border-bottom: 1px solid var(--faint); }
pre { background: #8881; padding: .7rem; overflow-x: auto; font-size: 13px; }
a { color: inherit; }
.passed { color: var(--good); } .ran, .skipped, .inconclusive { color: #b07800; } .bad { color: var(--bad); font-weight: 600; }
figure { display: inline-block; vertical-align: top; margin: .5rem 1.2rem .5rem 0; max-width: 420px; }
figcaption { font-size: 13px; opacity: .75; }
img { image-rendering: pixelated; display: block; outline: 1px solid var(--faint); }
svg { max-width: 100%; } svg text { font-size: 11px; fill: currentColor; }
.grid { stroke: var(--faint); } .dot { fill: var(--accent); opacity: .45; } .best { fill: #e8710a; }
.curve, .roof { fill: none; stroke: var(--accent); stroke-width: 2; }
.source { width: 100%; font-size: 13px; } .source th, .source td { border: 0; padding: 0 .6rem; }
.source th { font-weight: 400; text-align: right; opacity: .6; width: 1%; } .source code { white-space: pre-wrap; }
.source pre { margin: .3rem 0; white-space: pre-wrap; } .caught { background: #1a8a4a14; } .survivor { background: #d0303024; }
</style>
)";

std::string element(std::string_view tag, std::string_view text) {
  return fmt::format("<{0}>{1}</{0}>", tag, markup_escaped(text));
}

std::string status_cell(Status status) {
  return fmt::format("<td class=\"{}\">{}</td>", !is_failure(status) ? name_of(status) : "bad", name_of(status));
}

std::string details_of(const Result& result) {
  std::string html = result.is_good() ? "" : element("pre", failure_text(result));
  for (const std::string& remark : result.is_good() ? remarks_on(result) : Strings()) html += element("p", remark);
  if (!result.output.empty()) html += element("pre", result.output);
  const BenchResult& bench = result.bench;
  Strings facts{rate_text(bench.bytes, bench.timing.median, bench.ceiling.bytes_per_second, "GB/s"),
                rate_text(bench.flops, bench.timing.median, bench.ceiling.flops_per_second, "GFLOP/s"),
                bench.comparison, bench.against.words};
  std::erase(facts, "");
  if (!facts.empty()) html += element("p", join(facts, "; "));
  for (const CheckResult& check : result.checks) html += picture_figures(check.picture);
  return html + distribution_figure(bench.timing) + mutants_html(result.mutation);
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
    html += fmt::format("<tr>{}{}{}</tr>\n", element("td", settings_text(variant.params)), status_cell(variant.status),
                        element("td", variant_summary(variant)));
  }
  return html + "</table></details>\n";
}

}  // namespace

std::string html_page(const Report& report) {
  std::string rows;
  std::string sections;
  for (size_t i = 0; i < report.results.size(); ++i) {
    const Result& result = report.results[i];
    const std::string details = details_of(result);
    const std::string name = markup_escaped(case_name(result));
    rows += fmt::format("<tr><td>{}</td>{}{}{}</tr>\n",
                        details.empty() ? name : fmt::format("<a href=\"#case{}\">{}</a>", i, name),
                        status_cell(result.status), element("td", result.device), element("td", headline(result)));
    if (!details.empty()) sections += fmt::format("<h2 id=\"case{}\">{}</h2>\n{}", i, name, details);
  }
  const std::string rooflines = roofline_figures(report.results);
  return fmt::format(
      "{}<h1>clrun: "
      "{}{}</h1>\n<table><tr><th>case</th><th>status</th><th>device</th><th>outcome</th></tr>\n{}</table>\n{}{}{}</"
      "html>\n",
      head, tally_text(report.results), report.interrupted ? " (" + interruption_text(report) + ")" : "", rows,
      rooflines.empty() ? "" : "<h2>Roofline</h2>\n" + rooflines, join(report.best, "", tuning_section), sections);
}

}  // namespace clrun
