#include "worker/explain/explain_element.hpp"

#include <algorithm>

#include "source/traced/access.hpp"
#include "worker/explain/event_text.hpp"
#include "worker/sanitize/elements.hpp"

namespace clrun {
namespace {

constexpr size_t most_writers = 8;

class ElementExplainer {
 public:
  ElementExplainer(const Tracing& tracing, const Subject& subject, const Layouts& layouts)
      : tracing_(tracing),
        element_(subject.element.value()),
        layouts_(layouts),
        is_at_end_(subject.target.launch.empty()),
        last_(tracing.launch_called(subject.target.launch)) {
    size_t& allocation = element_.spot.allocation;
    if (!is_at_end_)
      allocation = tracing.history.allocation_called(subject.target.slice.name, last_).value_or(allocation);
  }

  Explained explain() {
    const std::vector<size_t> launches = is_at_end_ && element_.is_from_host && element_.has_run
                                             ? std::vector<size_t>()
                                             : tracing_.history.writers_of(element_.spot.allocation, last_ + 1);
    if (launches.empty()) {
      lines_ = {"it is as the host has put it: no launch has had its buffer for writing since then"};
    } else if (element_.is_in_image) {
      tracing_.visit({launches.back()}, [&](TracedLaunch& traced, size_t launch) { follow_pixel(traced, launch); });
    } else {
      tracing_.search_back(
          launches, [&](TracedLaunch& traced, size_t launch) { search(traced, launch); },
          [&] { return !result_.explanation.writers.empty(); });
    }
    if (!launches.empty() && !element_.is_in_image && result_.explanation.writers.empty())
      tracing_.visit({launches.back()}, [&](TracedLaunch& traced, size_t launch) { explain_absence(traced, launch); });
    tracing_.name_earlier_writers(path_, result_.launch);

    Explanation& explanation = result_.explanation;
    explanation.subject = element_.name;
    explanation.summary = {heading()};
    append(explanation.summary, lines_);
    explanation.path = std::move(path_.lines);
    if (element_.reference)
      explanation.reference.insert(explanation.reference.begin(), reference_reads_text(*element_.reference, layouts_));
    return std::move(result_);
  }

 private:
  [[nodiscard]] bool knows_value() const { return is_at_end_ && element_.has_run; }

  [[nodiscard]] std::string heading() const {
    if (!knows_value()) return fmt::format("{}, after {}", element_.name, tracing_.launch_text(last_));
    std::string text = element_.name + (element_.is_unwritten ? " is unwritten" : " = " + element_.value);
    if (!element_.reference) return text;
    const std::string wanted =
        join(element_.reference->wanted, ", ", [](const Number& number) { return number.text(); });
    return fmt::format(fmt::runtime(element_.reference->wanted.size() > 1 ? "{}, wanted ({})" : "{}, wanted {}"), text,
                       wanted);
  }

  [[nodiscard]] std::string launch_text(const TracedLaunch& traced, size_t launch) const {
    return tracing_.launch_text(launch, traced.launch.variables);
  }

  void search(TracedLaunch& traced, size_t launch) {
    const Stores stores(traced, {element_.spot},
                        {.insists = !element_.is_unwritten || !knows_value(), .is_thorough = tracing_.is_thorough});
    std::vector<const ClrunEvent*> found = stores.to(element_.spot);
    if (found.empty()) {
      if (!stores.groups.empty())
        absence_ = fmt::format("none of the likeliest {} of {} writes it; --sanitize searches all",
                               stores.groups.size(), counted(traced.groups().count(), "work-group"));
      if (const std::string& call = traced.kernel.copy.unseen_access; !call.empty())
        absence_ = fmt::format("no work-item writes it, unless through {}", call);
      if (stores.is_cut_short) absence_ = "no work-item writes it, as far as the traced copy gets";
      return;
    }
    // Their order in time differs from run to run.
    std::ranges::stable_sort(found, {}, [&](const ClrunEvent* store) { return stores.item_of(*store); });
    result_ = {{}, launch};
    lines_.clear();
    std::vector<const ClrunEvent*> last_of_each;
    for (size_t i = 0; i < found.size(); ++i) {
      if (i + 1 == found.size() || found[i + 1]->item != found[i]->item) last_of_each.push_back(found[i]);
    }
    const auto has_left_it = [&](const ClrunEvent* store) {
      return accessed_value_text(traced, *store) == element_.value;
    };
    const auto likely = std::ranges::find_if(last_of_each, has_left_it);
    const ClrunEvent& chosen = likely != last_of_each.end() ? **likely : *last_of_each[0];

    for (const ClrunEvent* store : std::span(last_of_each).first(std::min(most_writers, last_of_each.size())))
      result_.explanation.writers.emplace_back(stores.writer_of(*store)).launch = launch + 1;
    const ItemPlace item = stores.item_of(chosen);
    const bool has_one_writer = last_of_each.size() == 1;
    if (has_one_writer && stores.missed == 0) {
      lines_.push_back(
          fmt::format("written in {} by {}, at {}{}", launch_text(traced, launch), item_in_full(traced, item),
                      result_.explanation.writers[0].place.text(),
                      found.size() > 1 ? fmt::format(", the last of its {} stores to it", found.size()) : ""));
    } else {
      list_writers(launch_text(traced, launch), last_of_each.size(), stores.missed > 0);
      lines_.push_back("the path is that of " + item_in_full(traced, item));
    }
    if (!stores.groups.empty())
      lines_.push_back(fmt::format("the likeliest {} of {} were searched for writers; --sanitize searches all",
                                   stores.groups.size(), counted(traced.groups().count(), "work-group")));
    follow_writer(traced, item, has_one_writer && stores.missed == 0);
  }

  void list_writers(const std::string& launch, size_t count, bool has_more) {
    lines_.push_back(has_more ? fmt::format("written in {} too often to list; the first stores are by {}:", launch,
                                            counted(count, "work-item"))
                              : fmt::format("written in {} by {} work-items:", launch, count));
    for (const ElementWriter& writer : result_.explanation.writers)
      lines_.push_back(fmt::format("  {} {} at {}", item_text(writer.item),
                                   writer.value.empty() ? "updates it" : "writes " + writer.value,
                                   writer.place.text()));
    if (count > most_writers) lines_.push_back(fmt::format("  and {} more", count - most_writers));
  }

  void follow_writer(TracedLaunch& traced, ItemPlace place, bool is_only_one) {
    FollowedItem::Plan plan = plan_to_follow(traced, place);
    plan.watched = {element_.spot};
    const FollowedItem item(traced, plan);
    std::vector<const ClrunEvent*> stores = item.path;
    std::erase_if(stores, [&](const ClrunEvent* event) {
      return !traced::is_write(*event) || !touches(traced, *event, element_.spot);
    });
    if (stores.empty()) {
      if (item.limits.empty())
        lines_.emplace_back("when it was followed, it did not write this element: that differs from run to run");
      return show(item, {});
    }
    show(item, {stores.front(), stores.back()});
    if (!is_only_one) return;
    const ClrunEvent& last = *stores.back();
    const std::string value = accessed_value_text(traced, last);
    if (knows_value() && accessed_text(traced, last) == element_.name && !value.empty() && value != element_.value &&
        element_.layout.type().is_numeric() &&
        traced::Access(last).is_real == is_float(element_.layout.type().scalar()))
      lines_.push_back(fmt::format(
          "the traced copy stores {}: it rounds differently, or the kernel has a race or a bad access", value));
    if (element_.reference) result_.explanation.reference = compare_reads(*element_.reference, layouts_, item, last);
  }

  void explain_absence(TracedLaunch& traced, size_t launch) {
    result_.launch = launch;
    const LooseId id = likely_writer(traced, element_.layout, element_.spot, tracing_.is_thorough);
    const std::optional<ItemPlace> place = place_of_item(traced.groups(), id);
    lines_ = {absence_};
    if (!place) {
      lines_.push_back(fmt::format("in {} it would fall to work-item {}, but {}", launch_text(traced, launch),
                                   id_text(id), range_text(traced.groups())));
      return;
    }
    lines_.push_back(
        fmt::format("in {} it seems to fall to {}", launch_text(traced, launch), item_in_full(traced, *place)));
    const FollowedItem item(traced, plan_to_follow(traced, *place));
    if (const ClrunEvent* test = test_in_the_way(item, element_.spot)) {
      const tree::Node& condition = *condition_of(traced.node_of(*test));
      const std::optional<SourcePlace> where = traced.kernel.read.place_of(condition.from);
      lines_.push_back(fmt::format("the test {} at {} keeps it from writing: {}",
                                   join(words_of(traced.kernel.read.text_of(condition)), " "),
                                   where ? where->place.text() : "", test_text(item, *test)));
      return show(item, {test});
    }
    const auto other = std::ranges::find_if(item.path, [&](const ClrunEvent* event) {
      const std::optional<Spot> spot = traced::is_write(*event) ? spot_of(traced, *event) : std::nullopt;
      return spot && spot->allocation == element_.spot.allocation;
    });
    if (other == item.path.end()) return show(item, {});
    lines_.push_back("that one writes " + accessed_text(traced, **other));
    show(item, {*other});
  }

  void follow_pixel(TracedLaunch& traced, size_t launch) {
    result_.launch = launch;
    const LooseId id = id_by_indices(traced.groups(), element_.layout,
                                     static_cast<size_t>(element_.spot.from) / element_.layout.type().size());
    const std::optional<ItemPlace> place = place_of_item(traced.groups(), id);
    lines_ = {"the writers of an image are not traced"};
    if (!place) return;
    lines_.push_back(fmt::format("the path is that of the item with its coordinates in {}, {}",
                                 launch_text(traced, launch), item_in_full(traced, *place)));
    show(FollowedItem(traced, plan_to_follow(traced, *place)), {});
  }

  void show(const FollowedItem& item, const std::set<const ClrunEvent*>& marked) {
    path_ = show_path(item, marked);
    result_.explanation.item = item.traced.groups().id_of(item.plan.item.group, item.plan.item.local);
    append(lines_, item.limits);
  }

  const Tracing& tracing_;
  SubjectElement element_;
  const Layouts& layouts_;
  bool is_at_end_;
  size_t last_;
  Explained result_;
  Strings lines_;
  ShownPath path_;
  std::string absence_ = "no work-item writes it";
};

}  // namespace

Explained explain_element(const Tracing& tracing, const Subject& subject, const Layouts& layouts) {
  return ElementExplainer(tracing, subject, layouts).explain();
}

}  // namespace clrun
