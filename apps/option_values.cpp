#include "option_values.hpp"

#include <algorithm>
#include <filesystem>

#include "job/compiler_options.hpp"

namespace clrun {

Setting read_setting(std::string_view option, const std::string& text) {
  const size_t equals = text.find('=');
  if (equals == std::string::npos || equals == 0 || (equals + 1 == text.size() && option != "--set"))
    refuse("{} takes NAME=VALUE, not '{}'", option, text);
  return {std::string(trim(text.substr(0, equals))), text.substr(equals + 1)};
}

void add_compiler_word(const std::string& word, Strings& words) {
  const std::string rest = word.substr(std::min<size_t>(2, word.size()));
  const bool is_one_line = rest.find_first_of("\n\r") == std::string::npos && !rest.ends_with('\\');
  if (word.starts_with("-D") && (!is_identifier(rest.substr(0, rest.find_first_of("(="))) || !is_one_line))
    refuse("-D takes NAME or NAME=VALUE on one line, not '{}'", rest);
  std::error_code ignored;
  if (word.starts_with("-I") && !std::filesystem::is_directory(rest, ignored))
    refuse("-I {}: there is no such folder", rest);
  words.push_back(word);
}

std::pair<uint64_t, uint64_t> read_launches(std::string_view text) {
  const size_t dots = text.find("..");
  const std::string_view first = trim(text.substr(0, dots));
  const uint64_t start =
      first.empty() && dots != std::string_view::npos ? 0 : read_count("A in --launches A..B", first, 0);
  if (dots == std::string_view::npos) return {start, start + 1};
  const std::string_view end = trim(text.substr(dots + 2));
  return {start, end.empty() ? UINT64_MAX : read_count("B in --launches A..B, which stops before B,", end, start + 1)};
}

std::vector<size_t> read_extents(std::string_view option, std::string text) {
  std::ranges::replace(text, 'x', ',');
  std::vector<size_t> extents;
  for (const std::string_view part : split(text, ',')) extents.push_back(read_count(option, trim(part), 1));
  return extents;
}

std::string read_host(std::string_view option, std::string_view text) {
  // ssh would take a dash for an option, and puts the name into the shell command of a ProxyCommand.
  const auto is_harmless = [](char c) {
    return is_name_character(c) || std::string_view(".-@:/").find(c) != std::string_view::npos;
  };
  if (text.empty() || text.starts_with('-') || text.find("@-") != std::string_view::npos ||
      !std::ranges::all_of(text, is_harmless))
    refuse("{} takes a name as ssh does, such as board or me@10.0.0.7, not '{}'; options go in ~/.ssh/config", option,
           text);
  return std::string(text);
}

Against read_against(const std::string& text) {
  const size_t colon = std::min(text.find(':'), text.size());
  Against against{lowercase(text.substr(0, colon)), std::string(trim(text.substr(std::min(colon + 1, text.size()))))};
  if (!contains({"git", "device", "host", "options"}, against.kind) || against.value.empty())
    refuse("--against {}: write git:REV, device:NAME, host:NAME or options:TEXT, as in git:HEAD", text);
  if (against.kind == "host") read_host("--against host:", against.host());
  if (lowercase(against.device()) == "all")
    refuse("--against takes one device; --device all --against device:cpu compares each with that one");
  if (against.kind == "options") compiler_words_in(against.value);
  return against;
}

CheckOn read_check_on(std::string_view text) {
  if (lowercase(text) == "host") return CheckOn::host;
  if (lowercase(text) != "device") refuse("--check-on takes host or device, not '{}'", text);
  return CheckOn::device;
}

void read_shard(std::string_view text, Command& options) {
  const std::vector<std::string_view> parts = split(text, '/');
  if (parts.size() != 2) refuse("--shard takes K/N, such as 1/4, not '{}'", text);
  options.shard = read_count("K in --shard K/N", parts[0], 1);
  options.shards = read_count("N in --shard K/N", parts[1], options.shard);
}

void read_budget(std::string_view text, Command& options) {
  if (text.find_first_not_of("0123456789") == std::string_view::npos) {
    options.budget_variants = read_count("--budget", text, 1);
  } else {
    options.budget_seconds = read_seconds("--budget", text);
  }
}

}  // namespace clrun
