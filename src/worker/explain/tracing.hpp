#pragma once

#include "worker/explain/path.hpp"
#include "worker/explain/unwritten.hpp"
#include "worker/trace/history.hpp"

// What all kinds of explanation have in common.
namespace clrun {

/// Goes back to launches of a case, and has their traced copies.
class Tracing {
 public:
  Tracing(const Setup& setup, const Request& request, const History& its_history)
      : history(its_history),
        is_thorough(request.options.sanitize == Sanitize::all),
        setup_(setup),
        uses_cache_(request.uses_cache) {}

  using Visitor = std::function<void(TracedLaunch&, size_t launch)>;
  /// `launches` are in order.
  void visit(const std::vector<size_t>& launches, const Visitor& visitor) const;
  /// Visits the last of some launches, then a few before it, and then all the others, until `is_done`.
  void search_back(const std::vector<size_t>& launches, const Visitor& visitor,
                   const std::function<bool()>& is_done) const;

  /// Adds to the notes of a path who has stored what it reads of earlier launches than its own.
  void name_earlier_writers(ShownPath& path, size_t launch) const;

  /// The launch that "@2" or "@reduce" means, or with none the last.
  [[nodiscard]] size_t launch_called(const std::string& name) const;
  /// "launch 3 (reduce, t = 2)", or for the only one its kernel.
  [[nodiscard]] std::string launch_text(size_t launch, const std::string& variables = "") const;

  const History& history;
  const bool is_thorough;

 private:
  const Setup& setup_;
  bool uses_cache_;
};

/// Nothing if the launch has no such item.
std::optional<ItemPlace> place_of_item(const Groups& groups, const LooseId& id);
/// A plan to run only the item's own group, if it does the same without the others.
FollowedItem::Plan plan_to_follow(const TracedLaunch& traced, ItemPlace item);
/// "work-item (3, 17), local id (3, 1) in work-group (0, 1)"
std::string item_in_full(const TracedLaunch& traced, ItemPlace item);
/// "the global size is 64 x 64"
std::string range_text(const Groups& groups);

}  // namespace clrun
