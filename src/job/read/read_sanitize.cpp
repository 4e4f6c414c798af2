#include <charconv>

#include "job/read/reader.hpp"

namespace clrun {
namespace {

/// 12, or "blur.cl:12"
void read_line(const Json& json, AllowedFinding& allowed) {
  const size_t start = json.text.rfind(':') + 1;
  const char* const end = json.text.data() + json.text.size();
  if (std::from_chars(json.text.data() + start, end, allowed.line).ptr != end || allowed.line == 0)
    json.location.refuse(R"("line" is a line's number, or a file's name and that, as in "blur.cl:12")");
  if (start > 0) allowed.file = json.text.substr(0, start - 1);
}

}  // namespace

std::string read_kind_of_finding(const Json& json) {
  std::string kind = lowercase(json.string());
  if (kind == "uninitialized") kind = "uninitialised";
  const Strings kinds = words_of("race uninitialised read misaligned barrier overflow conversion mul24 sampler image");
  if (!contains(kinds, kind)) json.location.refuse("the kinds of finding that can be allowed are {}", join(kinds));
  return kind;
}

std::vector<AllowedFinding> read_allowed_findings(const Json& json, const Job& job) {
  json.allow({"allow"});
  std::vector<AllowedFinding> all;
  for (const Json& item : json.at("allow").one_or_many()) {
    item.allow({"kind", "buffer", "line"});
    AllowedFinding& allowed = all.emplace_back();
    allowed.kind = read_kind_of_finding(item.at("kind"));
    if (const Json* buffer = item.find("buffer")) allowed.buffer = read_buffer_name(*buffer, job);
    if (const Json* line = item.find("line")) read_line(*line, allowed);
  }
  return all;
}

}  // namespace clrun
