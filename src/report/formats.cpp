#include "report/formats.hpp"

#include <array>
#include <filesystem>

#include "base/files.hpp"
#include "base/limits.hpp"
#include "protocol/encoding.hpp"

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
  if (ending_of(path) != ".json" || !is_file(path)) return;
  const std::string present = read_file(path, limits::buffer_bytes);
  const bool may_be_job =
      present.find("\"source\"") != std::string::npos || present.find("\"code\"") != std::string::npos;
  if (may_be_job && !is_own_output(present)) refuse("{} is a job, and a report is never written over one", path);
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
