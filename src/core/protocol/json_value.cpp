#include "core/protocol/json_value.hpp"

#include <algorithm>

#include "core/base/text.hpp"

namespace clrun {

std::string json_line(const JsonValue& json) { return json.dump(-1, ' ', false, JsonValue::error_handler_t::replace); }

std::string json_file_text(const JsonValue& json) {
  return json.dump(2, ' ', false, JsonValue::error_handler_t::replace) + "\n";
}

std::string job_text(const JsonValue& json, size_t depth) {
  constexpr size_t longest_line = 150;
  if (!json.is_structured() || json.empty()) return json_line(json);
  Strings items;
  for (const auto& [key, item] : json.items())
    items.push_back((json.is_object() ? json_line(key) + ": " : "") + job_text(item, depth + 1));
  const std::string line = join(items);
  const bool has_objects = std::ranges::any_of(json, &JsonValue::is_object);
  const bool is_block = depth == 0 || (depth == 1 && has_objects) || line.find('\n') != std::string::npos ||
                        (line.size() > longest_line && (json.is_object() || has_objects));
  if (!is_block) return json.is_object() ? "{ " + line + " }" : "[" + line + "]";
  const std::string indent = "\n" + std::string(2 * depth, ' ');
  return (json.is_object() ? "{" : "[") + indent + "  " + join(items, "," + indent + "  ") + indent +
         (json.is_object() ? "}" : "]");
}

}  // namespace clrun
