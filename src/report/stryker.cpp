#include "core/protocol/json_value.hpp"
#include "report/formats.hpp"

namespace clrun {
namespace {

std::string_view stryker_status(const Mutant& mutant) {
  if (mutant.outcome == fates::caught) return mutant.status == Status::timeout ? "Timeout" : "Killed";
  if (mutant.outcome == fates::survived) return mutant.reached == "no" ? "NoCoverage" : "Survived";
  if (mutant.outcome == fates::invalid) return mutant.status == Status::build_error ? "CompileError" : "RuntimeError";
  return "Ignored";
}

}  // namespace

std::string stryker_json(const Report& report) {
  const auto position = [](const FilePlace& place) {
    return JsonValue{{"line", place.line}, {"column", place.column}};
  };
  JsonValue files = JsonValue::object();
  for (const Result& result : report.results) {
    for (const MutatedFile& file : result.mutation.files)
      files.emplace(file.name, JsonValue{{"language", "c"}, {"source", file.text}, {"mutants", JsonValue::array()}});
    for (const Mutant& mutant : result.mutation.mutants) {
      const std::string reason = mutant.lives() ? mutant.hint : mutant.reason;
      files[mutant.place.file]["mutants"].push_back(
          {{"id", fmt::format("{} --mutant {}", result.job, mutant.number)},
           {"mutatorName", mutant.kind},
           {"replacement", mutant.replacement},
           {"location", {{"start", position(mutant.place)}, {"end", position(mutant.end)}}},
           {"status", stryker_status(mutant)},
           {"statusReason", reason.empty() ? mutant.outcome : reason}});
    }
  }
  return json_file_text({{"schemaVersion", "1"},
                         {"thresholds", {{"high", 95}, {"low", 80}}},
                         {"framework", {{"name", "clrun"}}},
                         {"files", files}});
}

}  // namespace clrun
