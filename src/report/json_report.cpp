#include "core/base/files.hpp"
#include "core/base/limits.hpp"
#include "report/fields.hpp"
#include "report/formats.hpp"

namespace clrun {
namespace {

template <class Value>
constexpr bool is_plain = std::is_arithmetic_v<Value> || std::is_same_v<Value, std::string>;

template <class Value>
JsonValue encode(const Value& value);
template <class Value>
void decode(const JsonValue& json, Value& value);

/// Writes the fields of one struct. A field is left out if it is as in `blank`, which is the same struct when new.
struct Writer {
  const JsonValue* blank;
  JsonValue json = JsonValue::object();

  Writer& always(const char* name, const auto& value) {
    json[name] = encode(value);
    return *this;
  }
  Writer& operator()(const char* name, const auto& value) {
    JsonValue encoded = encode(value);
    if (blank == nullptr || encoded != blank->at(name)) json[name] = std::move(encoded);
    return *this;
  }
};

struct Reader {
  const JsonValue& json;

  Reader& operator()(const char* name, auto& value) {
    if (const auto found = json.find(name); found != json.end()) decode(*found, value);
    return *this;
  }
  Reader& always(const char* name, auto& value) { return (*this)(name, value); }
};

template <class Value>
JsonValue encode_fields(const Value& value, const JsonValue* blank) {
  Writer writer{blank};
  fields(writer, const_cast<Value&>(value));  // One list of fields serves reading and writing.
  return std::move(writer.json);
}

Settings decode_settings(const JsonValue& json) {
  Settings settings;
  for (const auto& [name, item] : json.items()) {
    settings.push_back({name, item.is_string() ? item.get<std::string>() : item.dump()});
  }
  return settings;
}

template <class Value>
JsonValue encode(const Value& value) {
  if constexpr (is_plain<Value>) {
    return value;
  } else if constexpr (std::is_same_v<Value, Status>) {
    return name_of(value);
  } else if constexpr (std::is_same_v<Value, FilePlace>) {
    return value.file.empty() ? "" : value.text();
  } else if constexpr (std::is_same_v<Value, Settings>) {
    return params_json(value);
  } else if constexpr (requires { value.begin(); }) {
    JsonValue list = JsonValue::array();
    for (const auto& item : value) list.push_back(encode(item));
    return list;
  } else {
    static const JsonValue blank = encode_fields(Value{}, nullptr);
    return encode_fields(value, &blank);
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
void decode(const JsonValue& json, Value& value) {
  if constexpr (is_plain<Value>) {
    // JSON writes an infinity as null.
    if (!json.is_null()) json.get_to(value);
  } else if constexpr (std::is_same_v<Value, Status>) {
    value = status_named(json.get<std::string>());
  } else if constexpr (std::is_same_v<Value, FilePlace>) {
    value = decode_place(json.get<std::string>());
  } else if constexpr (std::is_same_v<Value, Settings>) {
    value = decode_settings(json);

  } else if constexpr (requires { value.begin(); }) {
    for (const JsonValue& item : json.get_ref<const JsonValue::array_t&>()) decode(item, value.emplace_back());
  } else {
    Reader reader{json};
    fields(reader, value);
  }
}

}  // namespace

JsonValue params_json(const Settings& params) {
  JsonValue json = JsonValue::object();
  for (const Setting& param : params) {
    const JsonValue parsed = JsonValue::parse(param.value, nullptr, false);
    // The names differ, and adding by key would search the whole object each time.
    json.get_ref<JsonValue::object_t&>().emplace_back(
        param.name, parsed.is_number() || parsed.is_array() ? parsed : JsonValue(param.value));
  }
  return json;
}

std::string report_json(const Report& report) { return json_file_text(encode(report)); }

std::string devices_json(const std::vector<DeviceInfo>& devices) {
  return json_file_text({{"version", Report::current_version}, {"devices", encode(devices)}});
}

Report read_report(const std::string& path) {
  const std::string text = read_text(path, limits::buffer_bytes);
  Report report;
  try {
    const JsonValue json = JsonValue::parse(text);
    if (!json.contains("results") || !json.contains("version")) refuse("it has no \"version\" and \"results\"");
    if (json["version"] > Report::current_version)
      refuse("it has version {}, and this clrun reads version {}", json["version"].dump(), Report::current_version);
    decode(json, report);
  } catch (const std::exception& error) {
    refuse("{} cannot be read as a JSON report of clrun: {}", path, error.what());
  }
  return report;
}

}  // namespace clrun
