#include <algorithm>

#include "check/diagnose/diagnose.hpp"

namespace clrun {
namespace {

/// The positions at which any lane is wrong.
class Places {
 public:
  explicit Places(const Failure& failure)
      : wrong_(failure.wrong), lanes_(failure.lanes()), size_(wrong_.size() / lanes_) {
    each([&](size_t position) {
      first = count++ == 0 ? position : first;
      last = position;
    });
  }

  template <class Visit>
  void each(const Visit& visit) const {
    for (size_t value = wrong_.next(0); value < wrong_.size(); value = wrong_.next((value / lanes_ + 1) * lanes_))
      visit(value / lanes_);
  }

  [[nodiscard]] size_t size() const { return size_; }
  /// Whether they fill from..to but for a few, which can be right by chance.
  [[nodiscard]] bool fills(size_t from, size_t to) const {
    return first >= from && last < to && 10 * count >= 9 * (to - from);
  }

  /// How many there are in each stretch of `length` positions.
  [[nodiscard]] std::vector<size_t> in_each(size_t length) const {
    std::vector<size_t> counts((size_ + length - 1) / length);
    each([&](size_t position) { ++counts[position / length]; });
    return counts;
  }

  /// Whether the first such stretch is right, and no other is.
  [[nodiscard]] bool spare_only_first(size_t length) const {
    if (first != length || !fills(length, size_)) return false;
    const std::vector<size_t> counts = in_each(length);
    return std::count(counts.begin(), counts.begin() + static_cast<ptrdiff_t>(size_ / length), 0) == 1;
  }

  size_t count = 0;
  size_t first = 0;
  size_t last = 0;

 private:
  const Bitmap& wrong_;
  size_t lanes_;
  size_t size_;
};

std::string one_lane(const Failure& failure) {
  const Bitmap& wrong = failure.wrong;
  const size_t lane = wrong.next(0) % failure.lanes();
  if (failure.lanes() == 1 || failure.findings.wrong < 4 || !failure.claim.target) return "";
  for (size_t value = wrong.next(0); value < wrong.size(); value = wrong.next(value + 1)) {
    if (value % failure.lanes() != lane) return "";
  }
  const Type& type = failure.claim.target->type;
  return fmt::format("only one {} is wrong: {}", type.is_numeric() ? "lane" : "field", type.leaves()[lane].path);
}

std::string work_groups(const Places& places, const Shape& extents, const WorkItems& items) {
  // Only where elements and work-items plainly go together: along the last axis, which is the first dimension.
  const size_t row = items.global.size() == 1 ? places.size() : extents.back();
  if (items.local.empty() || items.local[0] < 2 || items.global[0] < row || items.global[0] >= row + items.local[0] ||
      row <= items.local[0])
    return "";
  const size_t group = items.local[0];
  if (items.global.size() == 1 && places.spare_only_first(group)) {
    return fmt::format(
        "only the first work-group is right, elements 0 to {}: is get_local_id used where get_global_id is meant?",
        group - 1);
  }
  std::vector<size_t> by_item(group);
  places.each([&](size_t position) { ++by_item[position % row % group]; });
  const size_t groups = places.size() / row * (row / group);
  const auto is_often = [&](size_t item) {
    return by_item[item] >= 2 && 4 * by_item[item] >= 3 * (groups - places.size() / row);
  };
  for (const size_t item : {size_t{0}, group - 1}) {
    const std::string_view which = item == 0 ? "first" : "last";
    if (by_item[item] == places.count && is_often(item))
      return fmt::format("only the {} item of each work-group of {} is wrong", which, group);
    if (by_item[item] == 0 && std::ranges::count(by_item, 0) == 1 && 10 * places.count >= 9 * groups * (group - 1))
      return fmt::format("only the {} item of each work-group of {} is right", which, group);
  }
  if (group > 2 && by_item[0] + by_item[group - 1] == places.count && is_often(0) && is_often(group - 1)) {
    return fmt::format("only the first and last item of each work-group of {} are wrong: is a halo missing?", group);
  }
  return "";
}

/// "3", "16 to 31", "0, 4, 8"; empty if they are too many to say.
std::string ids_text(const std::vector<size_t>& ids, size_t group) {
  constexpr size_t most_listed = 8;
  if (ids.size() > 2 && ids.back() - ids[0] + 1 == ids.size()) return fmt::format("{} to {}", ids[0], ids.back());
  const auto has_same_parity = [&](size_t id) { return id % 2 == ids[0] % 2; };
  if (ids.size() > 2 && 2 * ids.size() == group && std::ranges::all_of(ids, has_same_parity))
    return ids[0] == 0 ? "even" : "odd";
  return ids.size() > most_listed ? "" : join(ids, ", ", [](size_t id) { return std::to_string(id); });
}

/// Whether the same items of each work-group are wrong, in any one dimension.
std::string local_ids(const Places& places, const Shape& extents, const WorkItems& items) {
  const Shape shape = items.global.size() == 1 ? Shape{places.size()} : extents;
  if (items.local.empty() || shape.size() != items.global.size()) return "";
  size_t stride = 1;
  for (size_t d = 0; d < shape.size(); stride *= shape[shape.size() - 1 - d], ++d) {
    const size_t extent = shape[shape.size() - 1 - d];
    const size_t group = items.local[d];
    // Only where elements and work-items plainly go together, and there are several groups to compare.
    if (extent < 2 * group || items.global[d] < extent || items.global[d] >= extent + group) continue;
    std::vector<size_t> by_id(group);
    places.each([&](size_t position) { ++by_id[position / stride % extent % group]; });
    std::vector<size_t> wrong;
    for (size_t id = 0; id < group; ++id) {
      if (by_id[id] > 0) wrong.push_back(id);
    }
    const size_t each = places.size() / extent * (extent / group);
    const auto is_often = [&](size_t id) { return by_id[id] >= 2 && 4 * by_id[id] >= 3 * each; };
    if (wrong.size() == group || !std::ranges::all_of(wrong, is_often)) continue;
    if (const std::string ids = ids_text(wrong, group); !ids.empty())
      return fmt::format("in each work-group, only the items whose get_local_id({}) is {} are wrong", d, ids);
  }
  return "";
}

/// How many lines at the start and at the end are mostly wrong, where each has `length` elements.
std::pair<size_t, size_t> margins(const std::vector<size_t>& wrong_in_line, size_t length) {
  const auto is_sound = [&](size_t wrong) { return 4 * wrong < 3 * length; };
  return {std::ranges::find_if(wrong_in_line, is_sound) - wrong_in_line.begin(),
          std::find_if(wrong_in_line.rbegin(), wrong_in_line.rend(), is_sound) - wrong_in_line.rbegin()};
}

std::string border(const Places& places, const Shape& extents) {
  if (extents.size() != 2 || std::min(extents[0], extents[1]) < 3) return "";
  const size_t height = extents[0];
  const size_t width = extents[1];
  std::vector<size_t> in_row(height);
  std::vector<size_t> in_column(width);
  places.each([&](size_t position) {
    ++in_row[position / width];
    ++in_column[position % width];
  });
  const auto rows = margins(in_row, width);
  const auto columns = margins(in_column, height);
  bool inside_is_right = rows.first + rows.second < height && columns.first + columns.second < width;
  places.each([&](size_t position) {
    const size_t row = position / width;
    const size_t column = position % width;
    inside_is_right &=
        row < rows.first || row >= height - rows.second || column < columns.first || column >= width - columns.second;
  });
  if (!inside_is_right) return "";
  Strings edges;
  for (const auto& [count, end, line] : {std::tuple{rows.first, "first", "row"},
                                         {rows.second, "last", "row"},
                                         {columns.first, "first", "column"},
                                         {columns.second, "last", "column"}}) {
    if (count > 0) edges.push_back(fmt::format("the {} {}", end, count == 1 ? line : counted(count, line)));
  }
  return "only the border is wrong: " + join(edges);
}

std::string first_row(const Places& places, const Shape& extents, const WorkItems& items) {
  if (extents.size() < 2 || extents.back() < 2 || places.size() < 3 * extents.back()) return "";
  const size_t height = items.local.size() > 1 && extents.size() == 2 ? items.local[1] : 0;
  const std::vector<size_t> rows = places.in_each(extents.back());
  bool spares_first_of_groups = height > 1 && rows.size() > height;
  for (size_t row = 0; spares_first_of_groups && row < rows.size(); ++row)
    spares_first_of_groups = (rows[row] == 0) == (row % height == 0);
  if (spares_first_of_groups)
    return fmt::format(
        "of each work-group's {} rows, only the first is right: check how the index uses get_local_id(1)", height);
  return places.spare_only_first(extents.back())
             ? "only the first row is right: check that \"global\" has a size for the rows, and that the index uses it"
             : "";
}

std::string ends(const Places& places) {
  const auto some = [](size_t count) { return count == 1 ? "element" : counted(count, "element"); };
  if (places.first > 0 && places.last + 1 == places.size() && places.fills(places.first, places.size()) &&
      10 * places.first >= places.size() - places.first) {
    return fmt::format("only the tail is wrong, the last {}: check the global size and the bounds test",
                       some(places.size() - places.first));
  }
  if (places.first == 0 && 2 * places.last < places.size() && places.fills(0, places.last + 1))
    return fmt::format("only the start is wrong, the first {}", some(places.last + 1));
  if (places.count == 2 && places.first == 0 && places.last + 1 == places.size())
    return "only the border is wrong: the first and the last element";
  return "";
}

}  // namespace

std::string diagnose_places(const Failure& failure, const WorkItems& items) {
  if (std::string lane = one_lane(failure); !lane.empty()) return lane;
  const Places places(failure);
  if (places.size() < 4 || places.count == places.size() || !failure.claim.where->is_integer(1)) return "";
  const Shape extents = extents_of(failure.claim);
  for (const std::string& pattern :
       {first_row(places, extents, items), failure.claim.streams ? work_groups(places, extents, items) : "",
        border(places, extents), ends(places), failure.claim.streams ? local_ids(places, extents, items) : ""}) {
    if (!pattern.empty()) return pattern;
  }
  return "";
}

}  // namespace clrun
