#include "core/protocol/encoding.hpp"

#include <nlohmann/json.hpp>

#include "core/base/files.hpp"
#include "core/base/limits.hpp"
#include "core/protocol/fields.hpp"

namespace clrun {
namespace {

using Json = nlohmann::ordered_json;

enum class Audience { user, process };

template <class Value>
constexpr bool is_plain =
    std::is_arithmetic_v<Value> || std::is_same_v<Value, Task> || std::is_same_v<Value, CheckOn> ||
    std::is_same_v<Value, Purpose> || std::is_same_v<Value, std::string>;

template <class Value>
Json encode(const Value& value, Audience audience);
template <class Value>
void decode(const Json& json, Value& value);

/// Writes the fields of one struct. A field is left out if it is as in `blank`, which is the same struct when new.
struct Writer {
  Audience audience;
  const Json* blank;
  Json json = Json::object();

  Writer& always(const char* name, const auto& value) {
    json[name] = encode(value, audience);
    return *this;
  }
  Writer& operator()(const char* name, const auto& value) {
    Json encoded = encode(value, audience);
    if (blank == nullptr || encoded != blank->at(name)) json[name] = std::move(encoded);
    return *this;
  }
  Writer& internal(const char* name, const auto& value) {
    return audience == Audience::process ? (*this)(name, value) : *this;
  }
};

struct Reader {
  const Json& json;

  Reader& operator()(const char* name, auto& value) {
    if (const auto found = json.find(name); found != json.end()) decode(*found, value);
    return *this;
  }
  Reader& always(const char* name, auto& value) { return (*this)(name, value); }
  Reader& internal(const char* name, auto& value) { return (*this)(name, value); }
};

template <class Value>
Json encode_fields(const Value& value, Audience audience, const Json* blank) {
  Writer writer{audience, blank};
  fields(writer, const_cast<Value&>(value));  // One list of fields serves reading and writing.
  return std::move(writer.json);
}

/// For users, params are an object of numbers. Between processes they are pairs, since their spelling must not change
/// and a name may come twice.
Json encode_settings(const Settings& settings, Audience audience) {
  Json json = audience == Audience::user ? Json::object() : Json::array();
  for (const Setting& setting : settings) {
    if (audience == Audience::process) {
      json.push_back(Json::array({setting.name, setting.value}));
      continue;
    }
    const Json parsed = Json::parse(setting.value, nullptr, false);
    // The names differ, and adding by key would search the whole object each time.
    json.get_ref<Json::object_t&>().emplace_back(
        setting.name, parsed.is_number() || parsed.is_array() ? parsed : Json(setting.value));
  }
  return json;
}

Settings decode_settings(const Json& json) {
  Settings settings;
  for (const auto& [name, item] : json.items()) {
    settings.push_back(json.is_array() ? Setting{item.at(0), item.at(1)}
                                       : Setting{name, item.is_string() ? item.get<std::string>() : item.dump()});
  }
  return settings;
}

template <class Value>
Json encode(const Value& value, Audience audience) {
  if constexpr (is_plain<Value>) {
    return value;
  } else if constexpr (std::is_same_v<Value, Status>) {
    return name_of(value);
  } else if constexpr (std::is_same_v<Value, FilePlace>) {
    return value.file.empty() ? "" : value.text();
  } else if constexpr (std::is_same_v<Value, Settings>) {
    return encode_settings(value, audience);
  } else if constexpr (std::is_same_v<Value, std::vector<uint8_t>>) {
    return Json::binary(value);
  } else if constexpr (requires { value.begin(); }) {
    Json list = Json::array();
    for (const auto& item : value) list.push_back(encode(item, audience));
    return list;
  } else {
    static const Json blank_for_process = encode_fields(Value{}, Audience::process, nullptr);
    static const Json blank_for_user = encode_fields(Value{}, Audience::user, nullptr);
    return encode_fields(value, audience, audience == Audience::user ? &blank_for_user : &blank_for_process);
  }
}

/// A place is stored as "file:line:column".
FilePlace decode_place(std::string text) {
  FilePlace place;
  for (size_t* number : {&place.column, &place.line}) {
    const size_t colon = text.rfind(':');
    if (colon == std::string::npos) break;
    *number = std::strtoul(&text[colon + 1], nullptr, 10);
    text.resize(colon);
  }
  place.file = std::move(text);
  return place;
}

template <class Value>
void decode(const Json& json, Value& value) {
  if constexpr (is_plain<Value>) {
    // JSON writes an infinity as null.
    if (!json.is_null()) json.get_to(value);
  } else if constexpr (std::is_same_v<Value, Status>) {
    value = status_named(json.get<std::string>());
  } else if constexpr (std::is_same_v<Value, FilePlace>) {
    value = decode_place(json.get<std::string>());
  } else if constexpr (std::is_same_v<Value, Settings>) {
    value = decode_settings(json);
  } else if constexpr (std::is_same_v<Value, std::vector<uint8_t>>) {
    value = json.get_binary();
  } else if constexpr (requires { value.begin(); }) {
    for (const Json& item : json.get_ref<const Json::array_t&>()) decode(item, value.emplace_back());
  } else {
    Reader reader{json};
    fields(reader, value);
  }
}

std::string text_of(const Json& json, int indent = 2) {
  return json.dump(indent, ' ', false, Json::error_handler_t::replace);
}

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

std::string_view stryker_status(const Mutant& mutant) {
  if (mutant.outcome == fates::caught) return mutant.status == Status::timeout ? "Timeout" : "Killed";
  if (mutant.outcome == fates::survived) return mutant.reached == "no" ? "NoCoverage" : "Survived";
  if (mutant.outcome == fates::invalid) return mutant.status == Status::build_error ? "CompileError" : "RuntimeError";
  return "Ignored";
}

}  // namespace

template <class Value>
std::string pack(const Value& value) {
  std::string bytes;
  Json::to_msgpack(encode(value, Audience::process), bytes);
  return bytes;
}

template <class Value>
Value unpack(std::string_view bytes) {
  try {
    Value value;
    decode(Json::from_msgpack(bytes.data(), bytes.data() + bytes.size()), value);
    return value;
  } catch (const Json::exception& error) {
    raise(Status::error, "a message between clrun's processes is damaged: {}", error.what());
  }
}

template std::string pack(const Request&);
template std::string pack(const Reply&);
template std::string pack(const Variant&);
template std::string pack(const std::vector<Signature>&);
template Request unpack(std::string_view);
template Reply unpack(std::string_view);
template Variant unpack(std::string_view);
template std::vector<Signature> unpack(std::string_view);

std::string report_json(const Report& report) { return text_of(encode(report, Audience::user)) + "\n"; }

std::string devices_json(const std::vector<DeviceInfo>& devices) {
  return text_of({{"version", Report::current_version}, {"devices", encode(devices, Audience::user)}}) + "\n";
}

std::string t4_json(const Tuning& tuning) {
  Json results = Json::array();
  for (const Variant& variant : tuning.variants) {
    Json runtimes = Json::array();
    for (const double seconds : variant.timing.some_samples) runtimes.push_back(1e3 * seconds);
    Json measurements = Json::array();
    const bool passed = has_succeeded(variant.status);
    if (passed) measurements.push_back({{"name", "time"}, {"value", 1e3 * variant.timing.median}, {"unit", "ms"}});
    results.push_back({{"configuration", encode(variant.params, Audience::user)},
                       {"times", {{"compilation_time", 1e3 * variant.build_seconds}, {"runtimes", runtimes}}},
                       {"invalidity", t4_invalidity(variant.status)},
                       {"correctness", passed ? 1 : 0},
                       {"measurements", measurements},
                       {"objectives", Json::array({"time"})}});
  }
  return text_of({{"schema_version", "1.0.0"},
                  {"metadata", {{"timeunit", "milliseconds"}, {"job", tuning.job}, {"device", tuning.device}}},
                  {"results", results}}) +
         "\n";
}

std::string stryker_json(const Report& report) {
  const auto position = [](const FilePlace& place) { return Json{{"line", place.line}, {"column", place.column}}; };
  Json files = Json::object();
  for (const Result& result : report.results) {
    for (const MutatedFile& file : result.mutation.files)
      files.emplace(file.name, Json{{"language", "c"}, {"source", file.text}, {"mutants", Json::array()}});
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
  return text_of({{"schemaVersion", "1"},
                  {"thresholds", {{"high", 95}, {"low", 80}}},
                  {"framework", {{"name", "clrun"}}},
                  {"files", files}}) +
         "\n";
}

Report read_report(const std::string& path) {
  const std::string text = read_text(path, limits::buffer_bytes);
  Report report;
  try {
    const Json json = Json::parse(text);
    if (!json.contains("results") || !json.contains("version")) refuse("it has no \"version\" and \"results\"");
    if (json["version"] > Report::current_version)
      refuse("it has version {}, and this clrun reads version {}", json["version"].dump(), Report::current_version);
    decode(json, report);
  } catch (const std::exception& error) {
    refuse("{} cannot be read as a JSON report of clrun: {}", path, error.what());
  }
  return report;
}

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
  const auto has_room_for_keys = [&](const Kind& kind) {
    return std::ranges::all_of(
        keys, [&](const std::string& key) { return contains(kind.needed, key) || contains(kind.others, key); });
  };
  const auto look = [&](int depth, Json::parse_event_t event, const Json& parsed) {
    if (depth == 0 && event == Json::parse_event_t::array_start) throw Decided{false};
    if (depth != 1 || event != Json::parse_event_t::key) return depth < 2;
    keys.push_back(parsed);
    // The schema starts with keys that a job may have too.
    if (keys.back() == "$defs") throw Decided{or_schema};
    if (keys.size() > 16 || (keys[0] != "$schema" && std::ranges::none_of(kinds, has_room_for_keys)))
      throw Decided{false};
    return true;
  };
  try {
    if (Json::parse(text.data(), text.data() + text.size(), look, false).is_discarded()) return false;
  } catch (const Decided& decided) {
    return decided.is_own;
  }
  return std::ranges::any_of(kinds, [&](const Kind& kind) {
    return has_room_for_keys(kind) &&
           std::ranges::all_of(kind.needed, [&](const std::string& key) { return contains(keys, key); });
  });
}

std::string json_quoted(std::string_view text) { return text_of(text, -1); }

std::string valid_utf8(std::string_view text) { return Json::parse(json_quoted(text)); }

std::string printable(std::string_view text) {
  const std::string valid = valid_utf8(text);
  std::string safe;
  for (size_t i = 0; i < valid.size(); ++i) {
    // The second range of control characters, U+0080 to U+009F, takes two bytes.
    const bool is_high = valid[i] == '\xC2' && static_cast<unsigned char>(valid[i + 1]) < 0xA0;
    const auto code = static_cast<unsigned char>(valid[is_high ? ++i : i]);
    const bool is_control = is_high || code == 0x7F || (code < 0x20 && code != '\n' && code != '\t');
    if (code == '\r' && valid[i + 1] == '\n') continue;
    safe += is_control ? fmt::format("\\x{:02x}", code) : std::string(1, valid[i]);
  }
  return safe;
}

}  // namespace clrun
