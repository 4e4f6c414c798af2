#include "worker/profile/bottlenecks.hpp"

#include <algorithm>
#include <cmath>

namespace clrun {
namespace {

constexpr size_t most_shown = 3;
/// Of all cycles, what a finding must waste.
constexpr double least_waste = 0.03;

// Cycles of a compute unit.
constexpr double per_instruction = 0.25;
constexpr double per_division = 5;
constexpr double per_sector = 1;
constexpr double per_cached_sector = 0.5;
constexpr double per_wavefront = 1;
constexpr double per_local_atomic = 2;
constexpr double per_global_atomic = 4;

double real(uint64_t count) { return static_cast<double>(count); }
std::string ratio(uint64_t a, uint64_t b) { return fmt::format("{:.3g}", real(a) / real(b)); }

double cycles_per_cost(const Tally::AccessKey& key) {
  const bool is_local = key.space == tree::Space::local;
  if (key.event == clrun_updated) return is_local ? per_local_atomic : per_global_atomic;
  return key.space == tree::Space::global ? per_sector : per_wavefront;
}

std::string distance_text(const RequestCounts::Worst& worst) {
  return worst.distance == 0 ? "the items' addresses are scattered"
                             : fmt::format("neighbouring items are {} bytes apart", std::abs(worst.distance));
}

/// The cause and the cure.
std::pair<std::string, std::string> why_uncoalesced(const RequestCounts::Worst& worst, const GpuModel& model) {
  if (worst.piece < worst.size && std::abs(worst.distance) == worst.size)
    return {fmt::format("each item's {} bytes go in pieces of {}, which is all that they are aligned to", worst.size,
                        worst.piece),
            "use a pointer to a vector type, or an array for each field"};
  if (std::abs(worst.distance) == worst.size)
    return {fmt::format("they do not start at a multiple of {} bytes", model.sector),
            "shift the range or pad the rows, so that a warp's first address is aligned"};
  if (worst.has_gaps) return {"idle lanes leave gaps in them", "give the work to neighbouring items"};
  constexpr int64_t small_struct = 64;
  if (worst.distance != 0 && std::abs(worst.distance) <= small_struct)
    return {distance_text(worst),
            "give each field an array of its own, or let neighbouring items take neighbouring elements"};
  return {distance_text(worst),
          worst.distance == 0 ? "order the data or the items so that neighbours use nearby elements"
                              : "let get_global_id(0) run along the last index, or pass a tile through local memory"};
}

class BottleneckFinder {
 public:
  BottleneckFinder(const Tally& tally, const LaunchFacts& launch, const GpuModel& model)
      : tally_(tally), launch_(launch), model_(model) {
    for (const auto& [place, line] : tally.lines) {
      instructions_ += line.instructions;
      total_ += per_instruction * line.instructions + per_division * real(line.divisions);
      for (const auto& [key, accesses] : line.accesses) total_ += cycles_per_cost(key) * real(accesses.counts.cost);
    }
  }

  std::vector<Bottleneck> find() {
    for (const auto& [place, line] : tally_.lines) {
      for (const auto& [key, accesses] : line.accesses) look_at_pattern(line.shown.place, key, accesses.counts);
      look_at_lanes(line);
      add(per_division * real(line.divisions), line.shown.place,
          "integer division by a value that the compiler does not know takes some 20 instructions",
          "make the divisor a macro or a power of two, or use a range with more dimensions");
    }
    look_at_reuse();
    look_at_launch();
    std::ranges::stable_sort(found_, std::greater(), &Weighed::cycles);
    std::vector<Bottleneck> first;
    for (const Weighed& each : found_) {
      // Unrolled code has one cause on many lines.
      if (first.size() < most_shown && std::ranges::count(first, each.bottleneck.text, &Bottleneck::text) == 0)
        first.push_back(each.bottleneck);
    }
    return first;
  }

 private:
  struct Weighed {
    double cycles;
    Bottleneck bottleneck;
  };

  void add(double cycles, const FilePlace& place, std::string text, std::string cure) {
    if (cycles > least_waste * total_) found_.push_back({cycles, {place, std::move(text), std::move(cure)}});
  }

  void look_at_pattern(const FilePlace& place, const Tally::AccessKey& key, const RequestCounts& counts) {
    if (counts.cost <= counts.least_cost) return;
    const double cycles = cycles_per_cost(key) * real(counts.cost - counts.least_cost);
    const std::string what = fmt::format("{} {}", key.event == clrun_loaded ? "loads from" : "stores to", key.object);
    const std::string each = ratio(counts.cost, counts.requests);
    const std::string least = ratio(counts.least_cost, counts.requests);
    if (key.event == clrun_updated) {
      add(cycles, place,
          fmt::format("atomics on {} wait for each other: {} lanes of a warp have one address", key.object, each),
          key.space == tree::Space::local
              ? "keep several copies, or add up in each item first"
              : "add up in each item or in local memory first, and make one atomic for a group");
    } else if (key.space == tree::Space::constant) {
      add(cycles, place,
          fmt::format("{} take {} turns each, since constant memory serves one address at a time", what, each),
          "make it __global const, or copy it to local memory");
    } else if (counts.worst.lacks_pairs) {
      add(cycles, place,
          fmt::format("{} take {} wavefronts each where {} would do, since the items that load the same vector are not "
                      "neighbours",
                      what, each, least),
          "number the items so that each two neighbours load the same one");
    } else if (key.space == tree::Space::local) {
      add(cycles, place,
          fmt::format("bank conflicts: {} take {} wavefronts each where {} would do, since {}", what, each, least,
                      distance_text(counts.worst)),
          "let neighbouring items use neighbouring elements, or pad each row by one element");
    } else if (counts.cost * model_.sector > counts.bytes) {
      // Otherwise many lanes share each address, and no more is fetched than they ask for.
      const auto [cause, cure] = why_uncoalesced(counts.worst, model_);
      add(cycles, place,
          fmt::format("uncoalesced: {} touch {} sectors each where {} would do, since {}", what, each, least, cause),
          cure);
    }
  }

  void look_at_lanes(const Tally::Line& line) {
    constexpr double enough = 0.75;
    const double active = line.shown.active;
    if (active == 0 || active > enough * full_share()) return;
    // An access takes an instruction too.
    double idle = line.idle_instructions;
    for (const auto& [key, accesses] : line.accesses) idle += (1 - active) * real(accesses.counts.requests);
    add(per_instruction * idle, line.shown.place,
        fmt::format("divergence: only {:.0f}% of a warp's lanes are active here", 100 * active),
        "let neighbouring items take the same way, and do equal amounts of work");
  }

  /// Data that is fetched again and again, from either kind of memory.
  void look_at_reuse() {
    constexpr uint64_t often = 4;
    struct Loads {
      uint64_t least_cost = 0, bytes = 0, object_size = 0, most = 0;
      FilePlace place;
    };
    std::map<std::string, Loads> by_object;
    for (const auto& [place, line] : tally_.lines) {
      for (const auto& [key, accesses] : line.accesses) {
        if (key.event != clrun_loaded || key.space == tree::Space::constant) continue;
        Loads& loads = by_object[key.space == tree::Space::local ? "" : key.object];
        loads.least_cost += accesses.counts.least_cost;
        loads.bytes += accesses.counts.bytes;
        loads.object_size = accesses.object_size * tally_.launches;
        if (accesses.counts.least_cost <= loads.most) continue;
        std::tie(loads.most, loads.place) = std::tie(accesses.counts.least_cost, line.shown.place);
      }
    }
    for (const auto& [name, loads] : by_object) {
      if (name.empty() && loads.bytes >= often * often * tally_.bytes / 2) {
        add(per_wavefront * real(loads.least_cost) - per_instruction * instructions_, loads.place,
            "loads from local memory take longer than the arithmetic that they feed",
            "let each item compute several results, and keep what they share in variables");
      } else if (!name.empty() && loads.least_cost * model_.sector >= often * loads.object_size) {
        add(per_cached_sector * real(loads.least_cost - loads.object_size / model_.sector), loads.place,
            fmt::format("each element of {} is loaded {:.0f} times", name, real(loads.bytes) / real(loads.object_size)),
            "let a work-group compute a larger tile of the result, and share its inputs through local memory");
      }
    }
  }

  void look_at_launch() {
    constexpr double low_occupancy = 0.25;
    const FilePlace& place = tally_.place;
    add(total_ * (1 - full_share()), place,
        fmt::format("a work-group of {} leaves {:.0f}% of its warps' lanes idle", launch_.group_size,
                    100 * (1 - full_share())),
        fmt::format("make its size a multiple of {}", model_.warp));
    if (launch_.groups < launch_.compute_units) {
      add(total_ * (1 - real(launch_.groups) / real(launch_.compute_units)), place,
          fmt::format("the launch has {} for {} compute units", counted(launch_.groups, "work-group"),
                      launch_.compute_units),
          "profile a larger size, or split the work among more groups");
    }
    const Resources& resources = launch_.resources;
    if (resources.spilled_bytes > 0) {
      add(total_ * 0.3, place,
          fmt::format("each item spills {} of registers to memory", bytes_text(resources.spilled_bytes)),
          "keep fewer values in each item at once, or unroll less");
    } else if (resources.private_bytes > 0 && launch_.compute_units > 0) {
      add(total_ * 0.2, place,
          fmt::format("each item keeps {} in memory and not in registers", bytes_text(resources.private_bytes)),
          "index private arrays with constants, in loops that are unrolled");
    }
    if (launch_.occupancy.share() < low_occupancy) {
      add(total_ * 0.1, place,
          fmt::format("occupancy is {:.0f}%, limited by {}, which leaves few warps to hide the wait for memory",
                      100 * launch_.occupancy.share(), launch_.occupancy.limit),
          launch_.occupancy.cure);
    }
  }

  /// Of the lanes of a group's warps, those that have an item.
  [[nodiscard]] double full_share() const {
    return real(launch_.group_size) / (std::ceil(real(launch_.group_size) / real(model_.warp)) * real(model_.warp));
  }

  const Tally& tally_;
  const LaunchFacts& launch_;
  const GpuModel& model_;
  double instructions_ = 0;
  double total_ = 0;
  std::vector<Weighed> found_;
};

}  // namespace

std::vector<Bottleneck> bottlenecks_in(const Tally& tally, const LaunchFacts& launch, const GpuModel& model) {
  return BottleneckFinder(tally, launch, model).find();
}

}  // namespace clrun
