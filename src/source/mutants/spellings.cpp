#include "source/mutants/spellings.hpp"

#include <algorithm>

#include "core/base/files.hpp"
#include "core/base/limits.hpp"

namespace clrun {
namespace {

constexpr size_t leftwards = SIZE_MAX;

/// The last token of a name that starts at `first`, with what is pasted to it and its arguments if it has any.
size_t last_of_stand_in(const UserText& text, size_t first, bool has_arguments) {
  const CTokens& tokens = text.tokens;
  const size_t end = text.region_of(first).end;
  while (first + 2 < end && tokens[first + 1] == "##") first += 2;
  return has_arguments && first + 1 < end && tokens[first + 1] == "(" ? closing_bracket(tokens, first + 1) : first;
}

/// The other way round.
size_t first_of_stand_in(const UserText& text, size_t last) {
  const CTokens& tokens = text.tokens;
  const size_t start = text.region_of(last).first;
  if (tokens[last] == ")") {
    for (int depth = 1; depth > 0 && last > start;) depth += tokens[--last] == ")" ? 1 : tokens[last] == "(" ? -1 : 0;
    if (last > start) --last;
  }
  while (last >= start + 2 && tokens[last - 1] == "##") last -= 2;
  return last;
}

}  // namespace

Stretch Alignment::stretch_of(const tree::Node& node) const {
  if (!starts.contains(node.from) || !ends.contains(node.to)) return {};
  const Stretch stretch{text, starts.at(node.from), ends.at(node.to)};
  return stretch.is_whole() ? stretch : Stretch();
}

Spellings::Spellings(const ReadProgram& program) : source_(program.source()) {
  const CTokens own = tokenize_c(program.text).code;
  auto next = own.begin();
  for (const ReadProgram::Token& token : program.tokens(paths_)) {
    // One of Clang's, such as <=, may be several of ours.
    for (; next != own.end() && next->from < token.offset + token.length; ++next) {
      const size_t further = next->from - token.offset;
      tokens_.push_back({next->from, next->to, spot_at(token.spelling, further),
                         spot_at(token.use, token.use == token.spelling ? further : 0)});
    }
  }
}

bool Spellings::starts_with_mark(const Source::File& file) {
  const auto [entry, is_new] = marks_.try_emplace(&file);
  if (is_new) entry->second = !file.stand_in && read_file(file.path, limits::source_bytes).starts_with("\xEF\xBB\xBF");
  return entry->second;
}

Spellings::Spot Spellings::spot_at(const FilePlace& place, size_t further) {
  std::shared_ptr<const UserText> text;
  size_t line = place.line - 1;
  if (const Source::File* file = paths_.file_called(source_, place.file)) {
    std::shared_ptr<const UserText>& known = texts_[&file->text];
    if (!known) {
      std::vector<FilePlace> starts;
      for (size_t lines = split(file->text, '\n').size(); lines > 0; --lines)
        starts.push_back({file->name, starts.size() + 1});
      known = std::make_shared<UserText>(file->text, starts);
    }
    text = known;
    // Clang counts a byte-order mark.
    if (line == 0 && starts_with_mark(*file)) further -= 3;
  } else if (const size_t index = Source::line_in_text(place.file, place.line) - 1; index != line) {
    for (const Source::Piece& piece : source_.pieces) {
      if (index - piece.first_line >= piece.lines) continue;
      std::shared_ptr<const UserText>& known = texts_[&piece.text];
      if (!known) {
        std::vector<FilePlace> starts;
        while (starts.size() < piece.lines) starts.push_back(source_.lines[piece.first_line + starts.size()].start);
        known = std::make_shared<UserText>(piece.text, starts);
      }
      text = known;
      line = index - piece.first_line;
    }
  }
  if (!text) return {};
  size_t offset = text->offset_at(line, place.column + further);
  // For Clang, a token at the start of a continued line starts with the backslash.
  while (text->text.compare(std::min(offset, text->text.size()), 2, "\\\n") == 0) offset += 2;
  const auto token = std::ranges::lower_bound(text->tokens, offset, {}, &CToken::from);
  return token != text->tokens.end() && token->from == offset
             ? Spot{text, static_cast<size_t>(token - text->tokens.begin())}
             : Spot();
}

size_t Spellings::index_at(size_t offset) const {
  return static_cast<size_t>(std::ranges::lower_bound(tokens_, offset, {}, &Token::from) - tokens_.begin());
}

bool Spellings::are_neighbours(size_t left) const {
  if (left >= tokens_.size() || left + 1 >= tokens_.size()) return false;
  const Spot& first = tokens_[left].spelling;
  return first.text && tokens_[left + 1].spelling == Spot{first.text, first.token + 1} &&
         first.token + 1 < first.text->region_of(first.token).end;
}

bool Spellings::extend(Alignment& alignment, size_t anchor, size_t limit, size_t step) const {
  const UserText& text = *alignment.text;
  size_t theirs = tokens_[anchor].spelling.token;
  const UserText::Region& region = text.region_of(theirs);
  const auto is_at = [&](size_t ours, size_t token) {
    return ours < tokens_.size() && token >= region.first && token < region.end &&
           tokens_[ours].spelling == Spot{alignment.text, token};
  };
  for (size_t ours = anchor - step, last = theirs -= step; ours != limit; theirs = last) {
    const size_t first_ours = ours += step;
    last = theirs += step;
    if (theirs < region.first || theirs >= region.end) return false;
    const bool stands_in = !is_at(ours, theirs);

    if (stands_in) {
      last = step == leftwards ? first_of_stand_in(text, theirs) : last_of_stand_in(text, theirs, true);
      // A name that gives a function is followed by that one's brackets.
      for (size_t each = ours; step != leftwards && each != limit; ++each) {
        if (const size_t bare = last_of_stand_in(text, theirs, false); is_at(each + 1, bare + 1)) last = bare;
      }
      if (last >= region.end || !is_identifier(text.tokens[std::min(theirs, last)].text)) return false;
      while (ours != limit && !is_at(ours + step, last + step)) ours += step;
      // It may be only a part of what that has given.
      if (!is_at(ours + step, last + step) && are_neighbours(std::min(ours, ours + step))) return false;
    }
    const size_t from = tokens_[std::min(first_ours, ours)].from;
    const size_t to = tokens_[std::max(first_ours, ours)].to;
    alignment.starts[from] = std::min(theirs, last);
    alignment.ends[to] = std::max(theirs, last) + 1;
    if (stands_in) alignment.stand_ins.emplace(from, to);
  }
  return true;
}

std::optional<Alignment> Spellings::own_alignment(const tree::Node& node) const {
  const size_t first = index_at(node.from);
  const size_t end = index_at(node.to);
  if (first >= end || tokens_[end - 1].to != node.to) return std::nullopt;
  auto part = node.parts.begin();
  for (size_t anchor = first; anchor < end; ++anchor) {
    for (; part != node.parts.end() && part->from <= tokens_[std::min(anchor, end - 1)].from; ++part)
      anchor = std::max(anchor, index_at(part->to));
    if (anchor >= end || !tokens_[anchor].spelling.text) continue;
    Alignment alignment{tokens_[anchor].spelling.text, {}, {}, {}};
    if (extend(alignment, anchor, first, leftwards) && extend(alignment, anchor, end - 1, 1)) return alignment;
  }
  return std::nullopt;
}

Stretch Spellings::macro_that_gives(const tree::Node& node) const {
  const size_t first = index_at(node.from);
  const size_t end = index_at(node.to);
  if (first >= end) return {};
  const Spot& use = tokens_[first].use;
  const auto is_of_it = [&](size_t index) { return index < tokens_.size() && tokens_[index].use == use; };
  if (!use.text || use == tokens_[first].spelling || !is_of_it(end - 1) || is_of_it(first - 1) || is_of_it(end))
    return {};
  const Stretch whole{use.text, use.token, last_of_stand_in(*use.text, use.token, true) + 1};
  return whole.end <= use.text->tokens.size() && whole.is_whole() ? whole : Stretch();
}

}  // namespace clrun
