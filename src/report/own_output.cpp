#include <algorithm>
#include <array>

#include "core/protocol/json_value.hpp"
#include "report/formats.hpp"

namespace clrun {

bool is_own_output(std::string_view text, bool or_schema) {
  struct Kind {
    Strings needed;
    Strings others;
  };
  static const std::array<Kind, 4> kinds{
      {{{"version", "results"}, {"best", "shard", "shards", "suite", "interrupted", "unfinished"}},
       {{"version", "devices"}, {}},
       {{"schema_version", "metadata", "results"}, {}},
       {{"schemaVersion", "thresholds", "framework", "files"}, {}}}};
  struct Decided {
    bool is_own;
  };
  Strings keys;
  bool has_results = false;
  bool has_own_results = false;
  const auto has_room_for_keys = [&](const Kind& kind) {
    return std::ranges::all_of(
        keys, [&](const std::string& key) { return contains(kind.needed, key) || contains(kind.others, key); });
  };
  const auto look = [&](int depth, JsonValue::parse_event_t event, const JsonValue& parsed) {
    if (depth == 0 && event == JsonValue::parse_event_t::array_start) throw Decided{false};
    if (depth > 1 && !keys.empty() && keys.back() == "results") {
      has_results = true;
      has_own_results |= event == JsonValue::parse_event_t::key && (parsed == "job" || parsed == "configuration");
    }
    if (depth != 1 || event != JsonValue::parse_event_t::key) return depth < 2;
    keys.push_back(parsed);
    // The schema starts with keys that a job may have too.
    if (keys.back() == "$defs") throw Decided{or_schema};
    if (keys.size() > 16 || (keys[0] != "$schema" && std::ranges::none_of(kinds, has_room_for_keys)))
      throw Decided{false};
    return true;
  };
  try {
    if (JsonValue::parse(text.data(), text.data() + text.size(), look, false).is_discarded()) return false;
  } catch (const Decided& decided) {
    return decided.is_own;
  }
  return has_results == has_own_results && std::ranges::any_of(kinds, [&](const Kind& kind) {
           return has_room_for_keys(kind) &&
                  std::ranges::all_of(kind.needed, [&](const std::string& key) { return contains(keys, key); });
         });
}

}  // namespace clrun
