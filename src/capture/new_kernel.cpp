#include "capture/new_kernel.hpp"

#include "capture/program_keys.hpp"
#include "core/base/files.hpp"
#include "job/read/reader.hpp"

namespace clrun {
namespace {

/// Adds what an argument of `now` needs.
void take_over(const JsonValue& argument, const JsonValue& now, JsonValue& job) {
  const JsonValue structs = now.value("structs", JsonValue::object());
  for (const auto& [type, fields] : structs.items()) job["structs"].emplace(type, JsonValue(fields));
  const JsonValue named = argument.is_object() ? argument.value("buffer", JsonValue()) : argument;
  const std::string buffer = named.is_string() ? named.get<std::string>() : "";
  if (buffer.empty() || job["buffers"].contains(buffer)) return;
  job["buffers"][buffer] = now["buffers"][buffer];
  job["buffers"][buffer]["scratch"] = true;
}

/// What an argument holds, whatever it is called.
JsonValue contents_of(const JsonValue& argument, const JsonValue& job) {
  if (argument.contains("value")) return argument["value"];
  const JsonValue buffers = job.value("buffers", JsonValue::object());
  if (!argument.is_string() || !buffers.contains(argument.get<std::string>())) return argument;
  return name_of_file(buffers[argument.get<std::string>()].value("file", ""));
}

/// A parameter that is new gets what the program has now given it.
void adapt_arguments(JsonValue& job, const JsonValue& now, bool follows_names) {
  const JsonValue old = job.value("args", JsonValue());
  const JsonValue& given = now["args"];
  if (!old.is_object() || !given.is_object()) return;
  const bool is_by_place = old.size() == given.size() && !follows_names;
  JsonValue adapted = JsonValue::object();
  for (const auto& [name, argument] : given.items()) {
    const bool is_new = !is_by_place && !old.contains(name);
    if (is_new) take_over(argument, now, job);
    const JsonValue own = is_new ? argument : is_by_place ? *std::next(old.begin(), std::ssize(adapted)) : old[name];
    adapted[name] = own;
  }
  job["args"] = adapted;
  job["captured"].emplace("args", JsonValue(old));
}

}  // namespace

JsonValue seen_from_above(JsonValue json, const std::string& folder) {
  const bool is_stored = json.is_string() && !entries_named_in(json_line(json)).empty();
  if (is_stored) return path_in(folder, json.get<std::string>());
  for (auto item = json.begin(); json.is_structured() && item != json.end(); ++item)
    *item = seen_from_above(*item, folder);
  return json;
}

int lead_of_names(const JsonValue& job, const JsonValue& now) {
  if (!job.contains("args") || !job["args"].is_object() || job["args"].size() != now["args"].size()) return 0;
  int lead = 0;
  auto in_its_place = job["args"].begin();
  for (const auto& [name, argument] : now["args"].items()) {
    const JsonValue given = contents_of(argument, now);
    lead += job["args"].contains(name) && contents_of(job["args"][name], job) == given ? 1 : 0;
    lead -= contents_of(*in_its_place++, job) == given ? 1 : 0;
  }
  return lead;
}

std::string with_program_of(JsonValue job, const JsonValue& now, bool follows_names) {
  JsonValue captured = job.value("captured", JsonValue::object());
  const JsonValue then = as_captured(job);
  for (const std::string& key : keys::program) {
    captured.erase(key);
    job.erase(key);
    if (now.contains(key)) job[key] = now[key];
  }
  captured.erase("own");
  captured.update(differences(then, job));
  captured["source"] = then["source"];
  job["captured"] = captured;
  adapt_arguments(job, now, follows_names);
  return job_text(job);
}

}  // namespace clrun
