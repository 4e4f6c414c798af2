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
};

constexpr std::array<Format, 4> formats{
    {{".json", report_json}, {".xml", junit_xml}, {".html", html_page}, {".md", markdown}}};

}  // namespace

void require_report_path(const std::string& path) {
  if (find_named(formats, ending_of(path)) == nullptr)
    refuse("cannot tell the format of the report {}; end its name in {}", path, join(names_of(formats)));
  std::error_code ignored;
  if (!folder_of(path).empty()) std::filesystem::create_directories(folder_of(path), ignored);
  if (!is_file(path)) return;
  const FileView present(path, limits::buffer_bytes);
  const std::string_view start = present.bytes.substr(0, 256);
  const bool is_report =
      start.starts_with("## clrun: ") || start.find(R"(<testsuites name="clrun")") != std::string::npos ||
      start.find("<title>clrun report</title>") != std::string::npos || is_own_output(present.bytes, false);
  if (!is_report && !trim(start).empty())
    refuse(
        "{} is no report of clrun's, and a report is never written over another file; remove it, or choose another "
        "name",
        path);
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
