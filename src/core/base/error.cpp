#include "core/base/error.hpp"

#include <array>

#include "core/platform/system.hpp"

namespace clrun {
namespace {

struct StatusRow {
  std::string_view name;
  int exit_code;
};

// In the order of Status.
constexpr std::array<StatusRow, 11> statuses{{{"passed", 0},
                                              {"ran", 0},
                                              {"skipped", 0},
                                              {"inconclusive", 6},
                                              {"failed", 1},
                                              {"invalid", 2},
                                              {"build_error", 3},
                                              {"crashed", 4},
                                              {"timeout", 4},
                                              {"error", 4},
                                              {"no_device", 5}}};

}  // namespace

std::string_view name_of(Status status) { return statuses.at(static_cast<size_t>(status)).name; }

int exit_code_of(Status status) { return statuses.at(static_cast<size_t>(status)).exit_code; }

std::string FilePlace::text() const {
  return file.empty() ? "command line" : fmt::format("{}:{}:{}", file, line, column);
}

Error::Error(Status status, const FilePlace& place, std::string_view cause)
    : Error(status, fmt::format("{}: {}", place.text(), cause)) {
  findings_.push_back({place, what()});
}

Error Error::followed_by(std::string_view line) const {
  std::vector<Finding> findings = findings_;
  if (!findings.empty()) findings.back().text.append("\n").append(line);
  return {status_, fmt::format("{}\n{}", what(), line), findings};
}

Status status_named(std::string_view name) {
  for (size_t i = 0; i < statuses.size(); ++i) {
    if (statuses[i].name == name) return static_cast<Status>(i);
  }
  refuse("'{}' is not a status", name);
}

void require_ported(bool is_ported, std::string_view what) {
  if (!is_ported) refuse("{} is not available on {}; it works on Linux", what, system_name);
}

}  // namespace clrun
