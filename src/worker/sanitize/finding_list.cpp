#include "worker/sanitize/finding_list.hpp"

#include <algorithm>

#include "core/protocol/printable.hpp"

namespace clrun {
namespace {

constexpr size_t findings_shown = 10;

bool is_called(const std::string& file, const std::string& name) { return file == name || file.ends_with("/" + name); }

/// Its name, after as many of its folders as tell it from the other files.
std::string short_name_of(const std::string& file, const Strings& files) {
  for (size_t slash = file.rfind('/'); slash != std::string::npos && slash > 0; slash = file.rfind('/', slash - 1)) {
    std::string name = file.substr(slash + 1);
    if (std::ranges::none_of(files, [&](const std::string& other) { return other != file && is_called(other, name); }))
      return name;
  }
  return file;
}

std::string key_to_allow(const SanitizerFinding& finding, const Strings& files) {
  std::string where;
  if (!finding.buffer.empty() && (finding.kind == "race" || finding.kind == "image" || finding.places.empty())) {
    where = R"(, "buffer": )" + json_quoted(finding.buffer);
  } else if (!finding.places.empty()) {
    const FilePlace& place = finding.places[0].place;
    where = R"(, "line": )" + (files.size() > 1
                                   ? json_quoted(fmt::format("{}:{}", short_name_of(place.file, files), place.line))
                                   : std::to_string(place.line));
  }
  return fmt::format(R"("sanitize": {{"allow": [{{"kind": "{}"{}}}]}})", finding.kind, where);
}

}  // namespace

bool FindingList::is_allowed(const SanitizerFinding& finding) const {
  return std::ranges::any_of(job_.allowed_findings, [&](const AllowedFinding& allowed) {
    const auto is_there = [&](const SourcePlace& each) {
      return each.place.line == allowed.line && (allowed.file.empty() || is_called(each.place.file, allowed.file));
    };
    return allowed.kind == finding.kind && (allowed.buffer.empty() || finding.buffer == allowed.buffer) &&
           (allowed.line == 0 || std::ranges::any_of(finding.places, is_there));
  });
}

bool FindingList::add(const SanitizerFinding& finding, const Strings& files, const std::string& when) {
  std::set<std::string> places;
  for (const SourcePlace& each : finding.places) places.insert(fmt::format("{}:{}", each.place.file, each.place.line));
  const std::string key =
      fmt::format("{} {} {}", finding.kind, finding.buffer, join(Strings(places.begin(), places.end())));
  if (is_allowed(finding)) {
    accepted_.insert(key);
    return false;
  }
  if (!seen_.insert(key).second) return true;
  const FilePlace place = finding.places.empty() ? job_.file->place_at(0) : finding.places[0].place;
  Strings lines{fmt::format("{}: {}{}", place.text(), finding.text, when.empty() ? "" : fmt::format(" ({})", when))};
  for (const SourcePlace& each : finding.places) {
    if (&each != finding.places.data()) lines.push_back(fmt::format("  {} {}", finding.role, each.place.text()));
    const bool is_repeated = &each != finding.places.data() && each.line == finding.places[0].line;
    if (!trim(each.line).empty() && !is_repeated) lines.push_back(fmt::format("    {}", trim(each.line)));
  }
  // The lines of a repository's files move.
  const std::string rule =
      rule_text(job_, job_.buffers.contains(finding.buffer) ? finding.buffer : "", "allow", finding.kind);
  add_once(allowances_, rule);
  if (finding.kind == "write") {
    has_wild_write_ = true;
  } else {
    lines.push_back(job_.captured ? "  if it is meant, add the rule " + rule
                                  : "  if it is meant: " + key_to_allow(finding, files));
  }
  findings_.push_back({place, join(lines, "\n")});
  return true;
}

std::optional<Error> FindingList::failure() const {
  if (findings_.empty()) return std::nullopt;
  const std::vector<Finding> shown(
      findings_.begin(), findings_.begin() + static_cast<ptrdiff_t>(std::min(findings_.size(), findings_shown)));
  std::string text = join(shown, "\n", [](const Finding& finding) { return finding.text; });
  if (findings_.size() > shown.size()) text += fmt::format("\nand {} more", findings_.size() - shown.size());
  return Error(Status::failed, text, shown);
}

}  // namespace clrun
