#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace clrun {

using Strings = std::vector<std::string>;

std::string lowercase(std::string_view text);
std::string_view trim(std::string_view text);
std::vector<std::string_view> split(std::string_view text, char separator);
/// The runs of `text` between white space.
Strings words_of(std::string_view text);
std::string join(const Strings& parts, std::string_view separator = ", ");
inline void append(Strings& to, const Strings& more) { to.insert(to.end(), more.begin(), more.end()); }
bool contains(const Strings& names, std::string_view name);
/// Adds a text unless it is there.
inline void add_once(Strings& to, const std::string& text) {
  if (!contains(to, text)) to.push_back(text);
}
bool is_name_character(char c);
bool is_identifier(std::string_view text);

/// Joins what `describe` makes of each item.
template <class Items, class Describe>
std::string join(const Items& items, std::string_view separator, const Describe& describe) {
  Strings parts;
  for (const auto& item : items) parts.emplace_back(describe(item));
  return join(parts, separator);
}

/// The `name` of each item.
template <class Items>
Strings names_of(const Items& items) {
  Strings names;
  for (const auto& item : items) names.emplace_back(item.name);
  return names;
}

/// The item whose `name` matches, or null.
template <class Items>
auto* find_named(Items& items, std::string_view name) {
  for (auto& item : items) {
    if (item.name == name) return &item;
  }
  return decltype(&*items.begin()){};
}

/// "; did you mean 'x'?" if a choice is near `name`, else the choices if they are few, else nothing.
std::string suggestion(std::string_view name, const Strings& choices);

/// "1 element", "3 elements"
std::string counted(uint64_t count, std::string_view noun);
std::string bytes_text(uint64_t bytes);
std::string seconds_text(double seconds);
/// "176 x 144"
std::string extents_text(const std::vector<size_t>& extents);
/// The end of what another process has printed, as much as suits a message.
std::string last_words_of(std::string_view printed);
/// `word` as a shell reads it back.
std::string shell_quoted(std::string_view word);

}  // namespace clrun
