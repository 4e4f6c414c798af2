#include "worker/explain/local_array.hpp"

#include <algorithm>

#include "source/traced/access.hpp"
#include "worker/explain/event_text.hpp"
#include "worker/sanitize/elements.hpp"
#include "worker/trace/listing.hpp"

namespace clrun {
namespace {

constexpr size_t first_barriers = 12;
constexpr size_t last_barriers = 2;
constexpr size_t most_array_rows = 72;
constexpr size_t row_width = 110;

struct Snapshot {
  const ClrunEvent* barrier = nullptr;
  size_t number = 0;
  std::vector<std::byte> bytes;
  std::vector<bool> is_set;
};

class ArrayWriter {
 public:
  explicit ArrayWriter(const BoundObject& bound) : bound_(bound), element_(bound.object->type) {
    for (; element_->is_array(); element_ = element_->element) row_length_ = element_->length;
    count_ = bound.size / std::max<uint64_t>(element_->size, 1);
  }

  /// The elements that differ from those of `earlier`, which may be null.
  [[nodiscard]] Strings rows_of(const Snapshot& now, const Snapshot* earlier, size_t most) const {
    Strings rows;
    size_t next = SIZE_MAX;
    for (size_t i = 0; i < count_; ++i) {
      const std::string text = text_of(now, i);
      if (text == (earlier != nullptr ? text_of(*earlier, i) : "")) continue;
      if (i != next || i % row_length_ == 0 || rows.back().size() + text.size() > row_width)
        rows.push_back(
            fmt::format("  {}:", element_at(bound_, static_cast<int64_t>(i * element_->size), element_->size)));
      rows.back() += " " + text;
      next = i + 1;
    }
    if (rows.size() <= most) return rows;
    rows[most - 2] = fmt::format("  ... {}", counted(rows.size() - most + 1, "more row"));
    rows.erase(rows.begin() + static_cast<ptrdiff_t>(most) - 1, rows.end() - 1);
    return rows;
  }

  [[nodiscard]] size_t unset_in(const Snapshot& now) const {
    size_t unset = 0;
    for (size_t i = 0; i < count_; ++i) unset += is_set(now, i) ? 0U : 1U;
    return unset;
  }

 private:
  [[nodiscard]] bool is_set(const Snapshot& snapshot, size_t index) const {
    const auto first = snapshot.is_set.begin() + static_cast<ptrdiff_t>(index * element_->size);
    return std::count(first, first + static_cast<ptrdiff_t>(element_->size), true) > 0;
  }

  /// Empty if nothing has stored it.
  [[nodiscard]] std::string text_of(const Snapshot& snapshot, size_t index) const {
    return is_set(snapshot, index)
               ? value_text(*element_, std::span(snapshot.bytes).subspan(index * element_->size, element_->size))
               : "";
  }

  const BoundObject& bound_;
  const tree::Type* element_;
  size_t row_length_ = SIZE_MAX;
  size_t count_ = 0;
};

/// The first and the last few.
std::vector<Snapshot> snapshots_in(const FollowedItem& item, size_t size) {
  std::vector<Snapshot> all;
  std::vector<bool> is_set(size);
  size_t barriers = 0;
  for (const ClrunEvent* event : item.log) {
    if (event->kind == clrun_passed) {
      if (all.size() == first_barriers + last_barriers) all.erase(all.begin() + first_barriers);
      all.push_back({event, ++barriers, std::vector<std::byte>(size), is_set});
    } else if (event->kind == clrun_held) {
      std::ranges::copy(value_of(*event), all.back().bytes.begin() + event->offset);
    } else if (traced::is_write(*event) && event->object == item.plan.shown) {
      const traced::Access access(*event);
      std::fill(is_set.begin() + access.from, is_set.begin() + access.to, true);
    }
  }
  return all;
}

}  // namespace

Strings contents_at_barriers(const FollowedItem& item) {
  const BoundObject& bound = item.traced.objects().at(item.plan.shown);
  std::vector<Snapshot> snapshots = snapshots_in(item, bound.size);
  Strings lines;
  if (item.is_log_cut()) {
    // The last may lack its end.
    if (!snapshots.empty()) snapshots.pop_back();
    lines.emplace_back("the work-group makes too many accesses, so its later barriers are missing");
  } else if (snapshots.empty()) {
    return {"the work-group passes no barrier"};
  }
  const ArrayWriter writer(bound);
  Listing listing(item.traced.kernel.read);
  const Snapshot* earlier = nullptr;
  for (const Snapshot& now : snapshots) {
    if (earlier != nullptr && now.number > earlier->number + 1) {
      lines.push_back("... " + counted(now.number - earlier->number - 1, "more barrier"));
      earlier = nullptr;
    }
    const Strings rows = writer.rows_of(now, earlier, std::max<size_t>(3, most_array_rows / snapshots.size() - 1));
    const size_t unset = writer.unset_in(now);
    lines.push_back(fmt::format("barrier {} on line {}{}{}", now.number,
                                listing.place_at(item.traced.node_of(*now.barrier).from).line,
                                unset > 0 ? ", with " + counted(unset, "element") + " unset" : "",
                                earlier == nullptr ? ""
                                : rows.empty()     ? ": no change"
                                                   : ": what has changed"));
    append(lines, rows);
    earlier = &now;
  }
  return lines;
}

}  // namespace clrun
