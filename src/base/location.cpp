#include "base/location.hpp"

#include <algorithm>

namespace clrun {
namespace {

size_t characters_in(std::string_view utf8) {
  return static_cast<size_t>(std::ranges::count_if(utf8, [](char c) { return (c & 0xC0) != 0x80; }));
}

std::string_view text_before(const Location& location) {
  return location.file ? std::string_view(location.file->text).substr(0, location.offset) : "";
}

}  // namespace

size_t Location::line() const { return 1 + static_cast<size_t>(std::ranges::count(text_before(*this), '\n')); }

size_t Location::column() const {
  const std::string_view before = text_before(*this);
  return 1 + characters_in(before.substr(before.rfind('\n') + 1));
}

std::string Location::text() const {
  return file ? fmt::format("{}:{}:{}", file->path, line(), column()) : "command line";
}

std::string excerpt(std::string_view line, size_t offset) {
  constexpr size_t reach = 100;
  offset = std::min(offset, line.size());
  const size_t start = offset > reach ? offset - reach : 0;
  std::string shown(line.substr(start, offset - start + reach));
  std::ranges::replace_if(
      shown, [](char c) { return c == '\t' || c == '\n'; }, ' ');
  return fmt::format("    {}\n    {}^", shown, std::string(characters_in(line.substr(start, offset - start)), ' '));
}

}  // namespace clrun
