#include "job/read/text_params.hpp"

#include <algorithm>

#include "core/base/limits.hpp"

namespace clrun {
namespace {

struct Text {
  std::string name;
  std::string value;
};

class Filler {
 public:
  /// Code and descriptions may hold a ${...} that is not meant for clrun.
  void fill(Json& json, bool leaves_unknown = false) const {
    if (json.kind == Json::Kind::string) json.text = filled(json.text, json.location, leaves_unknown);
    for (Json& item : json.items) {
      if (json.name == "defines") item.name = filled(item.name, item.name_location, false);
      fill(item, leaves_unknown || item.name == "code" || item.name == "description");
    }
  }

  [[nodiscard]] std::string filled(std::string text, const Location& location, bool leaves_unknown) const {
    for (size_t at = 0; (at = text.find("${", at)) != std::string::npos;) {
      const size_t close = std::min(text.find('}', at), text.size());
      const std::string name = text.substr(at + 2, close - at - 2);
      const Text* known = texts.find(name);
      if (known == nullptr && !leaves_unknown) {
        location.refuse(R"(there is no text param '{0}' before this; one is written "{0}": {{"text": "..."}}{1})", name,
                        suggestion(name, names_of(texts)));
      }
      if (known != nullptr) text.replace(at, close - at + 1, known->value);
      at += known != nullptr ? known->value.size() : 2;
      if (text.size() > limits::job_bytes)
        location.refuse("this text grows past {}, the limit", bytes_text(limits::job_bytes));
    }
    return text;
  }

  Named<Text> texts;
};

}  // namespace

Syntax read_text_value(const Json& json) {
  if (json.kind != Json::Kind::string && json.kind != Json::Kind::number)
    json.refuse_kind("a string, as its param is text");
  return text_syntax(json.text, json.location);
}

void fill_in_texts(Json& root, const std::vector<Param>& overrides) {
  Filler filler;
  for (Json& param : find_named(root.items, "params")->items) {
    if (!is_text_param(param)) continue;
    param.allow({"text"});
    const Param* override = find_named(overrides, param.name);
    const Syntax value = override != nullptr ? override->value : read_text_value(param.at("text"));
    param.items[0].text = filler.filled(value.text, value.site.location(), false);
    filler.texts.push_back({param.name, param.items[0].text});
  }
  for (Json& member : root.items) {
    // The values to try are the same in every case.
    if (contains({"sweep", "tune", "fuzz", "extends"}, member.name)) continue;
    filler.fill(member, member.name == "code" || member.name == "description");
  }
}

}  // namespace clrun
