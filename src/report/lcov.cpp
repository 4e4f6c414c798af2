#include <algorithm>
#include <map>

#include "report/formats.hpp"

namespace clrun {

std::string lcov_trace(const Report& report) {
  std::map<std::string, std::map<size_t, uint64_t>> files;
  for (const Result& result : report.results) {
    for (const KernelProfile& kernel : result.profile.kernels) {
      for (const ProfiledLine& line : kernel.lines) {
        // Of a line that a sample has missed, nothing is known.
        if (line.is_code && (line.runs > 0 || kernel.has_run_all)) files[line.place.file][line.place.line] += line.runs;
      }
    }
  }
  std::string text = "TN:clrun\n";
  for (const auto& [file, lines] : files) {
    // The format has no way to quote a name.
    if (file.find('\n') != std::string::npos) continue;
    text += fmt::format("SF:{}\n", file);
    for (const auto& [number, runs] : lines) text += fmt::format("DA:{},{}\n", number, runs);
    text += fmt::format("LF:{}\nLH:{}\nend_of_record\n", lines.size(),
                        std::ranges::count_if(lines, [](const auto& line) { return line.second > 0; }));
  }
  return text;
}

}  // namespace clrun
