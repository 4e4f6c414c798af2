#include "report/formats.hpp"

#include <algorithm>
#include <array>
#include <filesystem>

#include "core/base/files.hpp"
#include "core/base/limits.hpp"
#include "core/protocol/printable.hpp"

namespace clrun {
namespace {

struct Format {
  std::string_view name;
  std::string (*write)(const Report&);
  std::string_view mark;  ///< Stands near the start of such a report. JSON has is_own_output() instead.
};

constexpr std::array formats{Format{".json", report_json, ""},
                             Format{".xml", junit_xml, R"(<testsuites name="clrun")"},
                             Format{".html", html_page, "<title>clrun report</title>"},
                             Format{".md", markdown, "## clrun: "},
                             Format{".info", lcov_trace, "TN:clrun\n"},
                             Format{".lcov", lcov_trace, "TN:clrun\n"}};

}  // namespace

void require_report_path(const std::string& path) {
  if (find_named(formats, ending_of(path)) == nullptr)
    refuse("cannot tell the format of the report {}; end its name in {}", path, join(names_of(formats)));
  std::error_code ignored;
  if (!folder_of(path).empty()) std::filesystem::create_directories(folder_of(path), ignored);
  if (!is_file(path)) return;
  const FileView present(path, limits::buffer_bytes);
  const std::string_view start = present.bytes.substr(0, 256);
  const auto has_mark = [&](const Format& format) {
    // A user's own Markdown may well have such a heading further down.
    const size_t at = format.mark.empty() ? std::string::npos : start.find(format.mark);
    return at == 0 || (at != std::string::npos && start.starts_with('<'));
  };
  const bool is_report = std::ranges::any_of(formats, has_mark) || is_own_output(present.bytes, false);
  if (!is_report && !trim(start).empty())
    refuse(
        "{} is no report of clrun's, and a report is never written over another file; remove it, or choose another "
        "name",
        path);
}

bool needs_profile(const std::string& path) {
  const Format* format = find_named(formats, ending_of(path));
  return format != nullptr && format->write == lcov_trace;
}

void withdraw_report(const std::string& path) {
  if (!is_file(path) || std::filesystem::is_empty(path)) return;
  try {
    Report report = ending_of(path) == ".json" ? read_report(path) : Report();
    const auto is_timed = [](const Result& result) { return result.bench.timing.samples > 0; };
    if (std::ranges::none_of(report.results, is_timed)) report = {};
    report.interrupted = true;
    write_report(path, report);
  } catch (const Error&) {
    // If it cannot be written, that is said when there is more to lose than an old report.
  }
}

void write_report(const std::string& path, const Report& report) {
  write_file(path, {find_named(formats, ending_of(path))->write(report)});
}

std::string markup_escaped(std::string_view text) {
  std::string escaped;
  for (const char c : valid_utf8(text)) {
    const bool control = static_cast<unsigned char>(c) < 32 && c != '\n' && c != '\t';
    if (std::string_view("&<>\"'").find(c) != std::string_view::npos) {
      escaped += fmt::format("&#{};", int{c});
    } else {
      // XML cannot hold control characters, even escaped.
      escaped += control ? '?' : c;
    }
    // Nor U+FFFE and U+FFFF.
    if (escaped.ends_with("\xEF\xBF\xBE") || escaped.ends_with("\xEF\xBF\xBF"))
      escaped.replace(escaped.size() - 3, 3, "?");
  }
  return escaped;
}

}  // namespace clrun
