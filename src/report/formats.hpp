#pragma once

#include "core/protocol/device_info.hpp"
#include "report/report.hpp"

// Reports as files, one function and one source file for each format.
namespace clrun {

std::string report_json(const Report& report);
std::string junit_xml(const Report& report);
std::string markdown(const Report& report);
std::string html_page(const Report& report);
/// Which lines the profiles have seen run.
std::string lcov_trace(const Report& report);

/// A tuning in the T4 results format of the autotuning community.
std::string t4_json(const Tuning& tuning);
/// The mutants of all jobs, in the schema of Stryker's viewers.
std::string stryker_json(const Report& report);
std::string devices_json(const std::vector<DeviceInfo>& devices);

/// Reads a JSON report that this or an earlier release wrote.
Report read_report(const std::string& path);
/// Whether a text is a report or another JSON file that clrun wrote, and so is no job. With `or_schema`, any JSON
/// Schema counts too, as clrun's own cannot be told from another.
bool is_own_output(std::string_view text, bool or_schema);

/// Whether GitHub Actions reads this program's output.
bool under_github_actions();
/// A text in which GitHub Actions finds no workflow command.
std::string without_workflow_commands(std::string_view text);
/// Workflow commands that make GitHub Actions mark the places of a failure.
Strings github_annotations(const Result& result);

/// Refuses a path whose ending names no format, or that holds something other than a report.
void require_report_path(const std::string& path);
/// Whether the report of that name is made from profiles.
bool needs_profile(const std::string& path);
/// Marks the report of an earlier run as interrupted, so that it is not taken for this one's if that never gets to
/// write its own. Timings stay, since it may be a baseline.
void withdraw_report(const std::string& path);
/// Writes a report in the format that the ending of `path` names.
void write_report(const std::string& path, const Report& report);

/// Any bytes as the text of an XML or HTML element or attribute.
std::string markup_escaped(std::string_view text);

}  // namespace clrun
