#include "job/compiler_options.hpp"

#include <cctype>

#include "core/base/error.hpp"

namespace clrun {

Strings compiler_words_in(std::string_view options) {
  Strings words(1);
  char quote = 0;
  for (const char c : options) {
    std::string& word = words.back();
    const bool is_mark = quote == 0 ? c == '"' || (c == '\'' && word == "-I") : c == quote;
    if (is_mark) quote = quote == 0 ? c : '\0';
    if (quote == 0 && std::isspace(static_cast<unsigned char>(c)) != 0) {
      if (!word.empty() && word != "-D" && word != "-I") words.emplace_back();
    } else if (!is_mark || !word.starts_with("-I")) {
      word += c;
    }
  }
  if (words.back() == "-D" || words.back() == "-I") refuse("the options end with a bare {}", words.back());
  if (words.back().empty()) words.pop_back();
  return words;
}

int language_version_in(const Strings& words) {
  int version = 0;
  for (const std::string& word : words) {
    const std::string lower = lowercase(word);
    if (lower.starts_with("-cl-std=clc++")) {
      version = lower.ends_with("2021") ? 300 : 200;
    } else if (lower.starts_with("-cl-std=cl") && lower.size() == 13) {
      version = 100 * (lower[10] - '0') + 10 * (lower[12] - '0');
    }
  }
  return version;
}

}  // namespace clrun
