#include "worker/trace/listing.hpp"

namespace clrun {

Listing::Listing(const ReadProgram& program) : program_(program) {
  add(program.source());
  for (size_t line = 0; line < lines_.size(); ++line) {
    const FilePlace& start = lines_[line].start;
    // A line of clrun's own has the place of the one that follows it.
    by_start_[{start.file, start.line, start.column}] = line;
    // A tab would spoil the columns beside it.
    std::string& text = lines_[line].text;
    for (size_t at = 0; (at = text.find('\t', at)) != std::string::npos;) text.replace(at, 1, 4 - at % 4, ' ');
    text.erase(text.find_last_not_of(" \r") + 1);
  }
}

void Listing::add(const Source& source) {
  lines_.insert(lines_.end(), source.lines.begin(), source.lines.end());
  for (const Source::File& file : source.files) {
    size_t number = 0;
    for (const std::string_view text : split(file.text, '\n'))
      lines_.push_back({{file.name, ++number, 1}, std::string(text)});
  }
  for (const Source& unit : source.linked) add(unit);
}

std::optional<size_t> Listing::line_at(size_t offset) {
  const auto [entry, is_new] = known_.try_emplace(offset);
  const std::optional<SourcePlace> where = is_new ? program_.place_of(offset) : std::nullopt;
  if (!where) return entry->second;
  const FilePlace& place = where->place;
  const auto found = by_start_.find({place.file, place.line, place.column + 1 - where->column});
  if (found != by_start_.end() && !place.file.empty()) entry->second = found->second;
  return entry->second;
}

FilePlace Listing::place_at(size_t offset) {
  const std::optional<size_t> line = line_at(offset);
  return line ? lines_[*line].start : FilePlace();
}

}  // namespace clrun
