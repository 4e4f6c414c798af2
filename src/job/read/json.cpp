#include "job/read/json.hpp"

#include <algorithm>
#include <array>

namespace clrun {
namespace {

/// Words that people reach for, with the key that they mean.
constexpr std::array<std::pair<std::string_view, std::string_view>, 16> synonyms{{{"size", "shape"},
                                                                                  {"count", "shape"},
                                                                                  {"length", "shape"},
                                                                                  {"dtype", "type"},
                                                                                  {"check", "expect"},
                                                                                  {"checks", "expect"},
                                                                                  {"arguments", "args"},
                                                                                  {"parameters", "params"},
                                                                                  {"global_size", "global"},
                                                                                  {"local_size", "local"},
                                                                                  {"file", "source"},
                                                                                  {"atol", "abs"},
                                                                                  {"rtol", "rel"},
                                                                                  {"tolerance", "rel"},
                                                                                  {"data", "values"},
                                                                                  {"init", "fill"}}};

}  // namespace

void Json::refuse_kind(std::string_view wanted) const {
  constexpr std::array kinds{"null", "true or false", "a number", "a string", "a list", "an object"};
  location.refuse("{} must be {}, not {}", name.empty() ? "this" : '"' + name + '"', wanted,
                  kinds.at(static_cast<size_t>(kind)));
}

const std::string& Json::string() const {
  if (kind != Kind::string) refuse_kind("a string");
  return text;
}

bool Json::boolean() const {
  if (kind != Kind::boolean) refuse_kind("true or false");
  return number.cell != 0;
}

const std::vector<Json>& Json::list() const {
  if (kind != Kind::list) refuse_kind("a list");
  return items;
}

const std::vector<Json>& Json::members() const {
  if (kind != Kind::object) refuse_kind("an object");
  return items;
}

const Json& Json::at(std::string_view key) const {
  const Json* member = find_named(members(), key);
  if (member == nullptr) location.refuse("{} needs \"{}\"", name.empty() ? "this" : '"' + name + '"', key);
  return *member;
}

void Json::allow(const Strings& keys) const {
  for (const Json& member : members()) {
    if (contains(keys, member.name)) continue;
    const auto* synonym =
        std::ranges::find(synonyms, lowercase(member.name), &std::pair<std::string_view, std::string_view>::first);
    const bool is_synonym = synonym != synonyms.end() && contains(keys, synonym->second);
    member.name_location.refuse("unknown key \"{}\"{}", member.name,
                                suggestion(is_synonym ? synonym->second : member.name, keys));
  }
}

}  // namespace clrun
