#include "core/base/amounts.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <optional>

#include "core/base/error.hpp"
#include "core/base/text.hpp"

namespace clrun {
namespace {

/// A number that is not negative, and what follows it.
std::optional<std::pair<double, std::string_view>> amount_and_unit(std::string_view text) {
  double amount = 0;
  const auto [end, problem] = std::from_chars(text.data(), text.data() + text.size(), amount);
  if (problem != std::errc{} || !std::isfinite(amount) || amount < 0) return std::nullopt;
  return std::pair(amount, trim({end, text.data() + text.size()}));
}

}  // namespace

uint64_t read_count(std::string_view option, std::string_view text, uint64_t least) {
  uint64_t count = 0;
  const auto [end, problem] = std::from_chars(text.data(), text.data() + text.size(), count);
  if (problem != std::errc{} || end != text.data() + text.size() || count < least)
    refuse("{} takes a whole number from {} up, not '{}'", option, least, text);
  return count;
}

double read_seconds(std::string_view option, std::string_view text) {
  constexpr std::array<std::pair<std::string_view, double>, 6> units{
      {{"", 1}, {"s", 1}, {"ms", 1e-3}, {"m", 60}, {"min", 60}, {"h", 3600}}};
  const auto read = amount_and_unit(text);
  for (const auto& [unit, seconds] : units) {
    if (read && read->first > 0 && read->second == unit) return read->first * seconds;
  }
  refuse("{} takes a time above 0, such as 30, 30s or 2m, not '{}'", option, text);
}

uint64_t read_bytes(std::string_view option, std::string_view text) {
  const auto read = amount_and_unit(text);
  double scale = 1;
  for (const std::string prefix : {"", "k", "m", "g", "t"}) {
    if (read && contains({prefix, prefix + "b", prefix + "ib"}, lowercase(read->second)) && read->first * scale >= 1)
      return static_cast<uint64_t>(std::min(read->first * scale, 0x1p62));
    scale *= 1024;
  }
  refuse("{} takes a size above 0, such as 500M or 16GiB, not '{}'", option, text);
}

double read_percentage(std::string_view option, std::string_view text) {
  const auto read = amount_and_unit(text);
  if (!read || (!read->second.empty() && read->second != "%"))
    refuse("{} takes a percentage, such as 10%, not '{}'", option, text);
  return read->second.empty() && read->first < 1 ? read->first : read->first / 100;
}

}  // namespace clrun
