#include "worker/warps/requests.hpp"

#include <algorithm>
#include <array>

#include "source/traced/access.hpp"

namespace clrun {
namespace {

constexpr int64_t widest_request = 16;
constexpr int64_t bank_bytes = 4;
constexpr size_t most_lanes = 64;

/// The part of one item's access that goes into one request.
struct LaneAccess {
  int64_t address;  ///< Objects lie far apart, and are aligned to anything.
  uint64_t lane;
};
using Lanes = std::span<const LaneAccess>;

struct Cost {
  uint64_t actual = 0;
  uint64_t least = 0;
  bool lacks_pairs = false;
};

uint64_t ceil_div(uint64_t a, uint64_t b) { return (a + b - 1) / b; }

class RequestCounter {
 public:
  explicit RequestCounter(const GpuModel& model) : model_(model) {}

  /// `events` are those of the lanes that run together, in their order. A GPU splits what is wider than its alignment.
  void add(std::span<const ClrunEvent* const> events, tree::Space space, RequestCounts& counts) {
    const ClrunEvent& first = *events[0];
    counts.events += events.size();
    if (first.kind == clrun_stepped) {
      ++counts.requests;
      return;
    }
    const traced::Access access(first);
    const int64_t size = access.to - access.from;
    const int64_t start = access.from - access.offset;
    const int64_t piece =
        std::min<int64_t>({widest_request, access.alignment, start == 0 ? widest_request : start & -start,
                           static_cast<int64_t>(std::bit_ceil(static_cast<uint64_t>(size)))});
    counts.bytes += events.size() * static_cast<uint64_t>(size);
    for (int64_t at = start; at < start + size; at += piece) {
      if (!access.covers(access.offset + at)) continue;
      lanes_.clear();
      for (const ClrunEvent* event : events)
        lanes_.push_back({(int64_t{event->object} << 44) + event->offset + at, event->item % model_.warp});
      const Cost cost = first.kind == clrun_updated      ? turns_at_one_address()
                        : space == tree::Space::local    ? wavefronts(piece, first.kind == clrun_loaded)
                        : space == tree::Space::constant ? Cost{distinct(lanes_, piece, piece), 1}
                                                         : sectors(piece);
      ++counts.requests;
      counts.cost += cost.actual;
      counts.least_cost += cost.least;
      if (cost.actual - cost.least > counts.worst.excess) counts.worst = example(cost, size, piece);
    }
  }

 private:
  /// Leaves in `units_` the aligned pieces of `unit` bytes that some lanes touch, and returns how many they are.
  uint64_t distinct(Lanes lanes, int64_t piece, int64_t unit) {
    units_.clear();
    for (const LaneAccess& each : lanes) {
      for (int64_t at = each.address / unit; at <= (each.address + piece - 1) / unit; ++at) units_.push_back(at);
    }
    if (!std::ranges::is_sorted(units_)) std::ranges::sort(units_);
    units_.erase(std::unique(units_.begin(), units_.end()), units_.end());
    return units_.size();
  }

  Cost sectors(int64_t piece) {
    const uint64_t bytes = distinct(lanes_, 1, 1) * static_cast<uint64_t>(piece);
    return {distinct(lanes_, piece, static_cast<int64_t>(model_.sector)), ceil_div(bytes, model_.sector)};
  }

  /// Whether each lane has the address of the one whose number differs in `bit`, or that one is idle.
  [[nodiscard]] bool are_paired(uint64_t bit) const {
    std::array<const LaneAccess*, most_lanes> by_lane{};
    for (const LaneAccess& each : lanes_) by_lane[each.lane] = &each;
    return std::ranges::all_of(lanes_, [&](const LaneAccess& each) {
      return by_lane[each.lane ^ bit] == nullptr || by_lane[each.lane ^ bit]->address == each.address;
    });
  }

  /// A wavefront serves only so many lanes as fill the banks once. Twice as many fit if they load in pairs.
  Cost wavefronts(int64_t piece, bool loads) {
    const uint64_t alone = model_.banks * bank_bytes / static_cast<uint64_t>(std::max(piece, bank_bytes));
    const bool may_pair = loads && piece > bank_bytes;
    Cost cost = wavefronts_of_parts(piece, may_pair && (are_paired(1) || are_paired(2)) ? 2 * alone : alone);
    if (!may_pair || cost.actual > cost.least) return cost;
    const uint64_t if_paired =
        std::max(ceil_div(distinct(lanes_, piece, bank_bytes), model_.banks), ceil_div(lanes_.size(), 2 * alone));
    return {cost.actual, std::min(cost.least, if_paired), true};
  }

  Cost wavefronts_of_parts(int64_t piece, uint64_t together) {
    Cost cost;
    for (Lanes rest = lanes_; !rest.empty();) {
      const auto is_with_first = [&](const LaneAccess& each) {
        return each.lane / together == rest[0].lane / together;
      };
      const auto count = static_cast<size_t>(std::ranges::count_if(rest, is_with_first));
      cost.least += ceil_div(distinct(rest.first(count), piece, bank_bytes), model_.banks);
      std::array<uint64_t, most_lanes> in_bank{};
      for (const int64_t word : units_) ++in_bank[static_cast<uint64_t>(word) % model_.banks];
      cost.actual += std::ranges::max(in_bank);
      rest = rest.subspan(count);
    }
    return cost;
  }

  Cost turns_at_one_address() {
    units_.clear();
    for (const LaneAccess& each : lanes_) units_.push_back(each.address);
    return {commonest().second, 1};
  }

  /// Among `units_`, with how often it is there.
  std::pair<int64_t, uint64_t> commonest() {
    std::ranges::sort(units_);
    std::pair<int64_t, uint64_t> best;
    for (auto at = units_.begin(); at != units_.end();) {
      const auto end = std::upper_bound(at, units_.end(), *at);
      if (static_cast<uint64_t>(end - at) > best.second) best = {*at, end - at};
      at = end;
    }
    return best;
  }

  RequestCounts::Worst example(Cost cost, int64_t size, int64_t piece) {
    units_.clear();
    for (size_t i = 1; i < lanes_.size(); ++i) {
      if (lanes_[i].address != lanes_[i - 1].address) units_.push_back(lanes_[i].address - lanes_[i - 1].address);
    }
    const auto [distance, times] = commonest();
    return {cost.actual - cost.least,
            2 * times > units_.size() ? distance : 0,
            size,
            piece,
            lanes_.back().lane - lanes_[0].lane >= lanes_.size(),
            cost.lacks_pairs};
  }

  const GpuModel& model_;
  std::vector<LaneAccess> lanes_;
  std::vector<int64_t> units_;
};

}  // namespace

std::map<RequestKind, RequestCounts> count_requests(std::span<ClrunEvent> log, uint64_t group_size,
                                                    const std::map<size_t, tree::Space>& spaces,
                                                    const GpuModel& model) {
  // Each group starts a new warp.
  const uint64_t padded_size = ceil_div(group_size, model.warp) * model.warp;
  if (padded_size != group_size) {
    for (ClrunEvent& event : log) event.item = event.item / group_size * padded_size + event.item % group_size;
  }
  const int lane_bits = std::countr_zero(model.warp);
  const auto meeting_of = [=](const ClrunEvent& event) {
    return std::pair(event.item >> lane_bits,
                     uint64_t{event.site} << 40U | uint64_t{event.kind} << 32U | event.context);
  };
  std::ranges::stable_sort(log, {}, [&](const ClrunEvent& event) { return std::pair(meeting_of(event), event.item); });

  std::map<RequestKind, RequestCounts> all;
  RequestCounter counter(model);
  // An item gets there more than once with one nesting after a goto, or in a copy by the whole group.
  std::vector<std::vector<const ClrunEvent*>> rounds;
  for (size_t at = 0; at < log.size();) {
    const ClrunEvent& first = log[at];
    size_t used = 0;
    for (size_t round = 0; at < log.size() && meeting_of(log[at]) == meeting_of(first); ++at) {
      round = &log[at] != &first && log[at].item == log[at - 1].item ? round + 1 : 0;
      used = std::max(used, round + 1);
      rounds.resize(std::max(rounds.size(), used));
      rounds[round].push_back(&log[at]);
    }
    const auto space = spaces.find(first.object);
    RequestCounts& counts = all[{first.site, first.kind, first.object}];
    for (std::vector<const ClrunEvent*>& round : std::span(rounds).first(used)) {
      counter.add(round, space == spaces.end() ? tree::Space::own : space->second, counts);
      round.clear();
    }
  }
  return all;
}

}  // namespace clrun
