#include "worker/explain/path.hpp"

#include <algorithm>

#include "source/traced/access.hpp"
#include "worker/explain/event_text.hpp"
#include "worker/sanitize/elements.hpp"
#include "worker/trace/listing.hpp"

namespace clrun {
namespace {

/// Of the lines of a path and their notes together.
constexpr size_t most_rows = 72;
constexpr size_t most_strays_marked = 2;

/// An event, or a loop, a turn or a call with what happens in it.
struct Part {
  enum class Kind : uint8_t { event, loop, turn, call };

  Kind kind;
  const ClrunEvent* event;  ///< For the others, their first.
  std::vector<Part> parts = {};
  bool is_marked = false;  ///< It or any part of it.
};

Part nest(const FollowedItem& item, const std::set<const ClrunEvent*>& marked) {
  Part whole{Part::Kind::call, nullptr};
  std::vector<Part*> open{&whole};
  const auto add = [&](Part::Kind kind, const ClrunEvent* event) {
    return &open.back()->parts.emplace_back(Part{kind, event});
  };
  // Goes back out to the innermost part of a kind, within the present call. False if there is none.
  const auto return_to = [&](Part::Kind kind, std::optional<size_t> site) {
    for (size_t depth = open.size(); depth-- > 1;) {
      if (open[depth]->kind == kind && (!site || open[depth]->event->site == site)) {
        open.resize(depth + 1);
        return true;
      }
      if (open[depth]->kind == Part::Kind::call) break;
    }
    return false;
  };
  size_t strays = 0;
  for (const ClrunEvent* event : item.path) {
    if (event->kind == clrun_entered) {
      open.push_back(add(Part::Kind::call, event));
    } else if (event->kind == clrun_turned) {
      if (event->offset == 0 || !return_to(Part::Kind::loop, event->site)) open.push_back(add(Part::Kind::loop, event));
      open.push_back(add(Part::Kind::turn, event));
    } else if (event->kind == clrun_ended) {
      if (return_to(Part::Kind::loop, event->site)) open.pop_back();
    } else {
      if (event->kind == clrun_returned && return_to(Part::Kind::call, std::nullopt)) open.pop_back();
      Part* own = add(Part::Kind::event, event);
      const bool is_stray = event->kind == clrun_misread || event->kind == clrun_miswritten;
      own->is_marked = marked.contains(event) || (is_stray && strays++ < most_strays_marked);
      for (Part* outer : open) outer->is_marked |= own->is_marked;
    }
  }
  return whole;
}

/// How much of a path is shown. The depth of a loop counts those around it.
struct Detail {
  size_t whole_turns = 1;           ///< A loop of so many is not folded.
  size_t first_turns = 1;           ///< Of any other.
  bool shows_calls = false;         ///< If not, a call that is not marked shows only its accesses.
  size_t depth_of_both = SIZE_MAX;  ///< From this depth on, only the last turn is shown.
  size_t depth_of_any = SIZE_MAX;   ///< From this one on, none is.
};

/// From the most to the least. The first with which a path fits is taken.
constexpr std::array details{Detail{.whole_turns = 8, .first_turns = 2, .shows_calls = true},
                             Detail{.whole_turns = 4, .first_turns = 2, .shows_calls = true},
                             Detail{.whole_turns = 2, .shows_calls = true},
                             Detail{.whole_turns = 2},
                             Detail{.depth_of_both = 1},
                             Detail{.depth_of_both = 0},
                             Detail{.depth_of_both = 0, .depth_of_any = 2},
                             Detail{.depth_of_both = 0, .depth_of_any = 1},
                             Detail{.depth_of_both = 0, .depth_of_any = 0}};

/// That a loop goes on is plain from its next turn, and so is where it ends if that is a constant.
bool is_plain(const tree::Node& statement, const ClrunEvent& test) {
  if (!statement.repeats()) return false;
  const tree::Node& condition = condition_of(statement)->bare();
  return test.offset != 0 || (statement.kind == tree::Node::Kind::for_loop &&
                              condition.is(tree::Node::Kind::binary, "<") && condition[1].has_value);
}

class PathWriter {
 public:
  PathWriter(const FollowedItem& item, Listing& listing, const Detail& detail)
      : item_(item), traced_(item.traced), listing_(listing), detail_(detail) {}

  void write(const Part& part) {
    if (rows > most_rows && &detail_ != &details.back()) return;
    switch (part.kind) {
      case Part::Kind::event: return write_event(part);
      case Part::Kind::loop: return write_loop(part);
      case Part::Kind::turn: break;
      case Part::Kind::call: return write_call(part);
    }
  }

  ShownPath shown;
  size_t rows = 0;

 private:
  void write_call(const Part& call) {
    const bool is_kernel = call.event == nullptr || call.event == item_.path.front();
    const bool was_quiet =
        std::exchange(is_quiet_, is_quiet_ || (!is_kernel && !detail_.shows_calls && !call.is_marked));
    if (call.event != nullptr && !is_quiet_) go_to(traced_.node_of(*call.event).declaration, true);
    if (call.event != nullptr)
      heading_ = {traced_.node_of(*call.event).declaration, traced_.node_of(*call.event).body()->from};
    for (const Part& part : call.parts) write(part);
    is_quiet_ = was_quiet;
  }

  void write_loop(const Part& loop) {
    const auto turns = static_cast<size_t>(loop.parts.back().event->offset) + 1;
    const size_t start = traced_.node_of(*loop.event).from;
    const size_t depth = depth_++;
    size_t next = 0;
    for (const Part& turn : loop.parts) {
      const auto number = static_cast<size_t>(turn.event->offset);
      const bool is_early =
          depth < detail_.depth_of_both && (turns <= detail_.whole_turns || number < detail_.first_turns);
      if (!turn.is_marked && (depth >= detail_.depth_of_any || (!is_early && number + 1 < turns))) continue;
      if (number > next && next > 0) fold(counted(number - next, "more turn"));
      next = number + 1;
      if (!is_quiet_) {
        go_to(start, true);
        note(fmt::format("turn {} of {}{}", next, item_.is_cut_short() ? "at least " : "", turns));
      }
      for (const Part& part : turn.parts) write(part);
    }
    if (next == 0 && !is_quiet_) {
      go_to(start, true);
      note(counted(turns, "turn") + ", not shown");
    } else if (next < turns) {
      fold(counted(turns - next, "more turn"));
    }
    --depth_;
  }

  void write_event(const Part& part) {
    const ClrunEvent& event = *part.event;
    const tree::Node& node = traced_.node_of(event);
    const bool is_shared_access = traced::is_access(event) && event.object < clrun_first_private;
    if (is_quiet_ && !is_shared_access) return;
    const std::string text = text_of(event, part.is_marked);
    if (text.empty()) return;
    // A function's parameters go beside its name.
    const size_t at = node.kind == tree::Node::Kind::variable ? node.declaration
                      : event.kind == clrun_tested            ? condition_of(node)->from
                                                              : node.from;
    go_to(at > heading_.first && at < heading_.second ? heading_.first : at, false);
    if (shown.lines.empty() || (event.kind == clrun_loaded && contains(shown.lines.back().notes, text))) return;
    note(text);
    shown.lines.back().is_marked |= part.is_marked;
    const std::optional<Spot> spot = event.kind == clrun_loaded ? spot_of(traced_, event) : std::nullopt;
    if (spot && !traced_.object_of(event)->buffer->is_fresh && item_.sources_of(event).empty())
      shown.earlier_results.push_back({*spot, shown.lines.size() - 1, shown.lines.back().notes.size() - 1});
  }

  /// Empty for what is not worth a note.
  std::string text_of(const ClrunEvent& event, bool is_marked) {
    const tree::Node& node = traced_.node_of(event);
    const std::string name = node.kind == tree::Node::Kind::call ? node.name + "()" : node.name;
    const auto with_value = [&] {
      const std::string value = accessed_value_text(traced_, event);
      return accessed_text(traced_, event) + (value.empty() ? "" : " = " + value);
    };
    switch (event.kind) {
      case clrun_loaded: return "reads " + with_value() + source_text(event);
      case clrun_stored:
        return event.object < clrun_first_private ? "writes " + with_value() : event.kept > 0 ? with_value() : "";
      case clrun_gave: return "returns " + value_text(*node[0].type, value_of(event));
      case clrun_updated: return "updates " + accessed_text(traced_, event);
      case clrun_misread: return "reads " + stray_text(traced_, event);
      case clrun_miswritten: return "writes " + stray_text(traced_, event);
      case clrun_passed: return "barrier";
      case clrun_assigned:
      case clrun_returned: return event.kept == 0 ? "" : name + " = " + value_text(*node.type, value_of(event));
      case clrun_pointed: {
        const BoundObject* bound = traced_.object_of(event);
        return bound == nullptr
                   ? ""
                   : fmt::format("{} = &{}", name, element_at(*bound, event.offset, node.type->element->size));
      }
      case clrun_tested: return is_plain(node, event) && !is_marked ? "" : test_text(item_, event);
      default: return "";
    }
  }

  std::string source_text(const ClrunEvent& load) {
    const std::vector<const ClrunEvent*> stores = item_.sources_of(load);
    if (stores.empty()) {
      const bool is_local = traced_.object_of(load)->object->space == tree::Space::local;
      return is_local && item_.has_logged(load) ? ", which nothing has stored" : "";
    }
    const ClrunEvent& store = *stores[0];
    const bool has_others =
        std::ranges::any_of(stores, [&](const ClrunEvent* other) { return other->item != store.item; });
    return fmt::format(", from {} on line {}{}",
                       store.item == load.item ? "this work-item" : item_text(item_.id_of(store)),
                       listing_.place_at(traced_.node_of(store).from).line, has_others ? " and others" : "");
  }

  void go_to(size_t offset, bool is_new_visit) {
    const std::optional<size_t> line = listing_.line_at(offset);
    if (!line || (line == line_ && !is_new_visit)) return;
    line_ = line;
    shown.lines.push_back({listing_[*line].start, listing_[*line].text, {}});
    ++rows;
  }

  void note(const std::string& text) {
    // Short notes share a row.
    constexpr size_t short_note = 24;
    if (shown.lines.empty()) return;
    Strings& notes = shown.lines.back().notes;
    rows += !notes.empty() && text.size() > short_note ? 1U : 0U;
    notes.push_back(text);
  }

  void fold(const std::string& text) {
    line_.reset();
    shown.lines.push_back({{}, "", {text}});
    ++rows;
  }

  const FollowedItem& item_;
  const TracedLaunch& traced_;
  Listing& listing_;
  const Detail& detail_;
  std::optional<size_t> line_;
  std::pair<size_t, size_t> heading_;  ///< Of the latest function.
  size_t depth_ = 0;

  bool is_quiet_ = false;
};

/// For a path that no folding makes short: keeps its start, and what leads up to its marked lines and its end.
ShownPath without_middle(const ShownPath& whole) {
  constexpr size_t kept = most_rows / 4;
  constexpr size_t most_notes = 16;
  ShownPath cut;
  std::map<size_t, size_t> new_lines;
  size_t left_out = 0;
  for (size_t line = 0; line < whole.lines.size(); ++line) {
    const auto ahead = std::span(whole.lines).subspan(line).first(std::min(kept, whole.lines.size() - line));
    if (line >= kept && ahead.size() == kept && std::ranges::none_of(ahead, &PathLine::is_marked)) {
      ++left_out;
      continue;
    }
    if (left_out > 0) cut.lines.push_back({{}, "", {counted(std::exchange(left_out, 0), "more line")}});
    new_lines[line] = cut.lines.size();
    Strings& notes = cut.lines.emplace_back(whole.lines[line]).notes;
    if (notes.size() <= most_notes + 2) continue;
    notes[most_notes] = fmt::format("{} more", notes.size() - most_notes - 1);
    notes.erase(notes.begin() + most_notes + 1, notes.end() - 1);
  }
  for (const EarlierResult& result : whole.earlier_results) {
    if (new_lines.contains(result.line) && result.note < most_notes)
      cut.earlier_results.push_back({result.spot, new_lines[result.line], result.note});
  }
  return cut;
}

}  // namespace

ShownPath show_path(const FollowedItem& item, const std::set<const ClrunEvent*>& marked) {
  const Part whole = nest(item, marked);
  Listing listing(item.traced.kernel.read);
  for (const Detail& detail : details) {
    PathWriter writer(item, listing, detail);
    writer.write(whole);
    if (writer.rows <= most_rows) return std::move(writer.shown);
    if (&detail == &details.back()) return without_middle(writer.shown);
  }
  return {};
}

std::string test_text(const FollowedItem& item, const ClrunEvent& test) {
  const tree::Node& statement = item.traced.node_of(test);
  if (statement.kind == tree::Node::Kind::selection) return fmt::format("case {}", test.offset);
  const tree::Node& condition = *condition_of(statement);
  // Its comparisons come just before it, from the last to the first.
  Strings comparisons;
  std::string right;
  size_t before = condition.to;
  for (auto at = std::ranges::lower_bound(item.path, &test); at != item.path.begin();) {
    const ClrunEvent& event = **--at;
    if (event.site == test.site && (event.kind == clrun_tested || event.kind == clrun_turned)) break;
    const tree::Node& node = item.traced.node_of(event);
    if (event.kind != clrun_left_side && event.kind != clrun_right_side) continue;
    if (node.from < condition.from || node.to > before) continue;
    const std::string side = value_text(*node[event.kind == clrun_left_side ? 0 : 1].type, value_of(event));
    if (event.kind == clrun_right_side) {
      right = side;
      continue;
    }
    comparisons.insert(comparisons.begin(), fmt::format("{} {} {}", side, node.name, right));
    before = node.from;
    if (node.from <= condition.bare().from) break;
  }
  return fmt::format("{}{}{}", join(comparisons), comparisons.empty() ? "" : ": ", test.offset != 0 ? "true" : "false");
}

}  // namespace clrun
