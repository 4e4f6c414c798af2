#pragma once

#include "core/protocol/explanation.hpp"
#include "worker/trace/traced_launch.hpp"

namespace clrun {

/// Some bytes of an allocation.
struct Spot {
  size_t allocation = 0;  ///< Its number.
  int64_t from = 0, to = 0;
};

/// Where an access to a buffer lies in its allocation. Nothing for any other memory.
std::optional<Spot> spot_of(const TracedLaunch& traced, const ClrunEvent& access);
bool touches(const TracedLaunch& traced, const ClrunEvent& access, const Spot& spot);
/// Has a plan watch as many of some spots as it can.
void watch(const TracedLaunch& traced, const std::vector<Spot>& spots, ClrunTrace& plan);

/// One of the work-items of a launch.
struct ItemPlace {
  uint64_t group = 0;
  uint64_t local = 0;

  auto operator<=>(const ItemPlace&) const = default;  // NOLINT(*-use-nullptr): clang-tidy 14 misreads this
};

/// `groups` are those that have run; empty for all.
ItemPlace item_of(const TracedLaunch& traced, const std::vector<uint64_t>& groups, const ClrunEvent& event);

/// The stores of one launch to some spots.
class Stores {
 public:
  /// A large launch is run whole only if `insists` and the likeliest groups do not write all spots, or if
  /// `is_thorough`.
  struct Effort {
    bool insists = true;
    bool is_thorough = false;
  };

  Stores(TracedLaunch& traced, const std::vector<Spot>& spots, Effort effort);

  /// In the order in which they were made.
  [[nodiscard]] std::vector<const ClrunEvent*> to(const Spot& spot) const;
  [[nodiscard]] ItemPlace item_of(const ClrunEvent& store) const { return clrun::item_of(traced_, groups, store); }
  /// Its launch is left 0.
  [[nodiscard]] ElementWriter writer_of(const ClrunEvent& store) const;

  std::vector<uint64_t> groups;  ///< That were searched; empty for all.
  uint64_t missed = 0;           ///< Stores that there was no room for.
  bool is_cut_short = false;     ///< See Recording.

 private:
  TracedLaunch& traced_;
  Recording recording_;
  std::vector<const ClrunEvent*> stores_;
};

}  // namespace clrun
