#include "core/base/location.hpp"

#include <algorithm>

namespace clrun {
namespace {

size_t characters_in(std::string_view utf8) {
  return static_cast<size_t>(std::ranges::count_if(utf8, [](char c) { return (c & 0xC0) != 0x80; }));
}

constexpr size_t between_milestones = 512;

FilePlace moved_over(FilePlace place, std::string_view text) {
  if (const size_t last_break = text.rfind('\n'); last_break != std::string_view::npos) {
    place.line += static_cast<size_t>(std::ranges::count(text, '\n'));
    place.column = 1;
    text.remove_prefix(last_break + 1);
  }
  place.column += characters_in(text);
  return place;
}

}  // namespace

TextFile::TextFile(std::string file_path, std::string file_text, Disk& its_disk, std::vector<Provenance> its_parts)
    : path(std::move(file_path)),
      text(std::move(file_text)),
      disk(its_disk),
      parts(std::move(its_parts)),
      milestones_(1) {
  for (size_t start = 0; start < text.size(); start += between_milestones)
    milestones_.push_back(moved_over(milestones_.back(), std::string_view(text).substr(start, between_milestones)));
}

FilePlace TextFile::place_at(size_t offset) const {
  if (const auto next = std::ranges::upper_bound(parts, offset, {}, &Provenance::offset); next != parts.begin()) {
    const auto& [start, length, place] = *std::prev(next);
    return {place.file, place.line, place.column + std::min(offset - start, length)};
  }
  offset = std::min(offset, text.size());
  const size_t rest = offset % between_milestones;
  FilePlace place =
      moved_over(milestones_[offset / between_milestones], std::string_view(text).substr(offset - rest, rest));
  place.file = path;
  return place;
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
