#pragma once

#include "worker/explain/stores.hpp"

namespace clrun {

/// The path of one work-item through a launch, with the accesses of its whole group.
class FollowedItem {
 public:
  struct Plan {
    ItemPlace item;
    std::vector<uint64_t> groups;    ///< To run, with the item's among them; empty for all.
    std::vector<Spot> watched = {};  ///< A turn of a loop that stores there stays in the path.
    size_t shown = clrun_no_object;  ///< A local array to copy at each barrier.
  };

  FollowedItem(TracedLaunch& launch, Plan its_plan);

  /// The stores in the log whose bytes a load in the path has got.
  [[nodiscard]] std::vector<const ClrunEvent*> sources_of(const ClrunEvent& load) const;
  /// Whether the log goes as far as a load in the path.
  [[nodiscard]] bool has_logged(const ClrunEvent& load) const { return by_place_.contains(load.context); }
  /// The loads in the log, by any item, that a store in the path may have its value from. They are those that got what
  /// the group has not stored. Nothing if the log is not whole.
  [[nodiscard]] std::optional<std::vector<const ClrunEvent*>> inputs_of(const ClrunEvent& store) const;
  [[nodiscard]] bool is_log_cut() const { return recording_.missed > 0; }
  [[nodiscard]] bool is_cut_short() const { return recording_.is_cut_short || recording_.is_path_full; }
  [[nodiscard]] Shape id_of(const ClrunEvent& event) const;

  TracedLaunch& traced;
  const Plan plan;
  std::vector<const ClrunEvent*> path, log;
  Strings limits;  ///< What is missing from the path.

 private:
  void record();
  void link_loads();
  /// For each site of a load whose value can go nowhere but into one store, the site of that.
  [[nodiscard]] std::map<size_t, size_t> loads_within_stores() const;

  Recording recording_;
  bool is_log_whole_ = true;
  std::unordered_map<size_t, size_t> by_place_;  ///< Indices into `log`, as all below, of the item's own accesses.
  std::unordered_map<size_t, std::vector<size_t>> sources_;
};

}  // namespace clrun
