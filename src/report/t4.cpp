#include "report/fields.hpp"
#include "report/formats.hpp"

namespace clrun {
namespace {

std::string_view t4_invalidity(Status status) {
  switch (status) {
    case Status::passed:
    case Status::ran: return "correct";
    case Status::inconclusive:
    case Status::failed: return "correctness";
    case Status::build_error: return "compile";
    case Status::timeout: return "timeout";
    case Status::invalid: return "constraints";
    default: return "runtime";
  }
}

}  // namespace

std::string t4_json(const Tuning& tuning) {
  JsonValue results = JsonValue::array();
  for (const Variant& variant : tuning.variants) {
    JsonValue runtimes = JsonValue::array();
    for (const double seconds : variant.timing.some_samples) runtimes.push_back(1e3 * seconds);
    JsonValue measurements = JsonValue::array();
    const bool passed = has_succeeded(variant.status);
    if (passed) measurements.push_back({{"name", "time"}, {"value", 1e3 * variant.timing.median}, {"unit", "ms"}});
    results.push_back({{"configuration", params_json(variant.params)},
                       {"times", {{"compilation_time", 1e3 * variant.build_seconds}, {"runtimes", runtimes}}},
                       {"invalidity", t4_invalidity(variant.status)},
                       {"correctness", passed ? 1 : 0},
                       {"measurements", measurements},
                       {"objectives", JsonValue::array({"time"})}});
  }
  return json_file_text({{"schema_version", "1.0.0"},
                         {"metadata", {{"timeunit", "milliseconds"}, {"job", tuning.job}, {"device", tuning.device}}},
                         {"results", results}});
}

}  // namespace clrun
