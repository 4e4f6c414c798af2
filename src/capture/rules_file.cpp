#include "capture/rules_file.hpp"

#include <algorithm>

#include "capture/job_edits.hpp"
#include "core/base/files.hpp"

namespace clrun {

void start_rules(const std::string& folder) {
  if (is_file(path_in(folder, rules_name))) return;
  write_file(path_in(folder, rules_name), {R"(// All jobs here extend this file, and a new capture leaves it alone.
// A rule names a "kernel" and a "buffer", in which * matches anything, and has any of these:
//   "compare": "exact", "fixed_point", "unordered" or "ignored"
//   "ulp", "abs", "rel" or "outliers": a tolerance
//   "allow": a kind of finding of the sanitizer, such as "race"
{
  "rules": [
  ]
}
)"});
}

bool add_rule(const std::string& folder, const std::string& rule, const std::string& reason) {
  start_rules(folder);
  JobEdits file(path_in(folder, rules_name));
  const JsonValue rules = file.at({"rules"});
  if (std::ranges::count(rules, JsonValue::parse(rule)) > 0) return false;
  file.append_to("rules", reason, rule);
  file.save();
  return true;
}

}  // namespace clrun
