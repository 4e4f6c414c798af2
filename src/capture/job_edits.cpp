#include "capture/job_edits.hpp"

#include "core/base/files.hpp"
#include "core/base/limits.hpp"
#include "job/read/json.hpp"

namespace clrun {
namespace {

Json parsed(const std::string& path, const std::string& text) {
  return parse_json(std::make_shared<const TextFile>(path, text));
}

const Json* member_at(const Json& root, std::span<const std::string> keys) {
  const Json* json = &root;
  for (const std::string& key : keys) json = json != nullptr ? json->find(key) : nullptr;
  return json;
}

/// Where one more item of an object or a list goes.
size_t end_of_items(const Json& json) { return json.items.empty() ? json.location.offset + 1 : json.items.back().end; }

}  // namespace

JobEdits::JobEdits(std::string path) : path_(std::move(path)), text_(read_text(path_, limits::job_bytes)) {}

JsonValue JobEdits::at(const Strings& keys) const {
  const Json root = parsed(path_, text_);
  const Json* json = member_at(root, keys);
  if (json == nullptr) return nullptr;
  return JsonValue::parse(text_.substr(json->location.offset, json->end - json->location.offset), nullptr, true, true);
}

void JobEdits::set(const Strings& keys, const JsonValue& value) {
  const Json root = parsed(path_, text_);
  const std::string written = job_text(value, keys.size());
  if (const Json* old = member_at(root, keys)) {
    text_.replace(old->location.offset, old->end - old->location.offset, written);
    return;
  }
  const Json& object = *member_at(root, std::span(keys).first(keys.size() - 1));
  text_.insert(end_of_items(object), fmt::format("{}{}{}: {}", object.members().empty() ? "" : ",",
                                                 keys.size() == 1 ? "\n  " : " ", json_line(keys.back()), written));
}

void JobEdits::append_to(const std::string& key, const std::string& comment, const std::string& item) {
  const JsonValue old = at({key});
  if (!old.is_array()) set({key}, old.is_null() ? JsonValue::array() : JsonValue::array({old}));
  const Json root = parsed(path_, text_);
  const Json& list = root.at(key);
  // After any comments.
  const size_t end = text_.find_last_not_of(" \t\n", list.end - 2) + 1;
  text_.replace(end, list.end - 1 - end, fmt::format("\n    // {}\n    {}\n  ", comment, item));
  if (!list.items.empty()) text_.insert(end_of_items(list), ",");
}

void JobEdits::save() const { write_file(path_, {text_}); }

}  // namespace clrun
