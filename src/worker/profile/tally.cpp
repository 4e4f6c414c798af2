#include "worker/profile/tally.hpp"

#include <algorithm>

#include "source/traced/regions.hpp"
#include "worker/sanitize/elements.hpp"
#include "worker/trace/listing.hpp"

namespace clrun {
namespace {

void add_to(RequestCounts& sum, const RequestCounts& more) {
  sum.events += more.events;
  sum.requests += more.requests;
  sum.cost += more.cost;
  sum.least_cost += more.least_cost;
  sum.bytes += more.bytes;
  if (more.worst.excess > sum.worst.excess) sum.worst = more.worst;
}

Traffic& traffic_in(Counts& counts, tree::Space space, uint8_t event) {
  const bool is_local = space == tree::Space::local;
  if (space == tree::Space::constant) return counts.constant_loads;
  if (event == clrun_updated) return is_local ? counts.local_atomics : counts.global_atomics;
  if (event == clrun_stored) return is_local ? counts.local_stores : counts.global_stores;
  return is_local ? counts.local_loads : counts.global_loads;
}

/// The least that must pass between the chip and its memory.
uint64_t bytes_moved(const TracedLaunch& traced, const LaunchCounts& counts) {
  std::map<std::pair<const Buffer*, bool>, uint64_t> asked;
  for (const auto& [kind, own] : counts.requests) {
    const auto bound = traced.objects().find(kind.object);
    if (bound == traced.objects().end() || bound->second.buffer == nullptr) continue;
    if (kind.event != clrun_stored) asked[{bound->second.buffer->buffer, false}] += own.bytes;
    if (kind.event != clrun_loaded) asked[{bound->second.buffer->buffer, true}] += own.bytes;
  }
  // Accesses to images are not counted.
  for (const TakenBuffer& taken : traced.launch.buffers) {
    if (taken.image != nullptr || taken.buffer->is_image()) asked[{taken.buffer, taken.writes}] = UINT64_MAX;
  }
  uint64_t total = 0;
  for (const auto& [use, bytes] : asked) total += std::min<uint64_t>(bytes, use.first->layout().bytes());
  return total;
}

class TallyMaker {
 public:
  TallyMaker(const TracedLaunch& traced, Tally& tally) : traced_(traced), tally_(tally), listing_(traced.kernel.read) {}

  void add_functions() {
    for (const tree::Node& node : traced_.kernel.read.tree.declarations) {
      if (node.body() == nullptr || node.kind != tree::Node::Kind::function) continue;
      const std::optional<size_t> first = listing_.line_at(node.from);
      const std::optional<size_t> last = listing_.line_at(node.to - 1);
      if (node.name == traced_.launch.signature.name) tally_.place = listing_.place_at(node.declaration);
      if (!first || !last || listing_[*first].start.file != listing_[*last].start.file) continue;
      for (size_t line = *first; line <= *last; ++line) line_numbered(line);
    }
  }

  void add_region(const tree::Node& start, const traced::Region& region, Tally::Steps steps, const GpuModel& model) {
    for (const traced::Region::Work& work : region.work) {
      Tally::Line* line = line_at(work.offset);
      if (line == nullptr) continue;
      line->shown.is_code |= region.is_statement;
      if (region.is_statement) line->statements[start.from] = steps;
      line->shown.counts.flops += work.flops * steps.items;
      line->shown.counts.integer_operations += work.integer_operations * steps.items;
      line->divisions += work.divisions * steps.warps;
      // A product and a sum mostly fuse, and a compiler saves much of the arithmetic on indices.
      const double each = 0.5 * static_cast<double>(work.flops) + 0.25 * static_cast<double>(work.integer_operations);
      line->instructions += each * static_cast<double>(steps.warps);
      line->idle_instructions += each * (static_cast<double>(steps.warps) -
                                         static_cast<double>(steps.items) / static_cast<double>(model.warp));
    }
  }

  void add_accesses(const RequestKind& kind, const RequestCounts& counts) {
    Tally::Line* line = line_at(traced_.kernel.copy.sites.at(kind.site).offset);
    const BoundObject& bound = traced_.objects().at(kind.object);
    if (line == nullptr) return;
    const tree::Space space = bound.object->space;
    traffic_in(line->shown.counts, space, kind.event) += {counts.requests, counts.cost, counts.least_cost};
    Tally::Accesses& accesses = line->accesses[{name_of(bound), space, kind.event}];
    add_to(accesses.counts, counts);
    accesses.object_size = bound.size;
  }

 private:
  Tally::Line& line_numbered(size_t number) {
    const auto& [start, text] = listing_[number];
    Tally::Line& line = tally_.lines[{start.file, start.line, start.column}];
    std::tie(line.shown.place, line.shown.text, line.order) = std::tie(start, text, number);
    return line;
  }

  Tally::Line* line_at(size_t offset) {
    const std::optional<size_t> number = listing_.line_at(offset);
    return number ? &line_numbered(*number) : nullptr;
  }

  const TracedLaunch& traced_;
  Tally& tally_;
  Listing listing_;
};

}  // namespace

Tally::Tally(const TracedLaunch& traced, const LaunchCounts& counts, const GpuModel& model)
    : bytes(bytes_moved(traced, counts)), launches(1) {
  TallyMaker maker(traced, *this);
  maker.add_functions();
  std::map<const tree::Node*, Steps> steps;
  for (const auto& [kind, own] : counts.requests) {
    if (kind.event == clrun_stepped) {
      steps[traced.kernel.copy.sites.at(kind.site).node] = {own.events, own.requests};
    } else {
      maker.add_accesses(kind, own);
    }
  }
  for (const auto& [start, region] : traced::regions_of(traced.kernel.read.tree))
    maker.add_region(*start, region, steps[start], model);
}

void Tally::add(const Tally& other) {
  place = other.place;
  bytes += other.bytes;
  launches += other.launches;
  for (const auto& [key, more] : other.lines) {
    const auto [entry, is_new] = lines.try_emplace(key, more);
    if (is_new) continue;
    Line& line = entry->second;
    line.shown.is_code |= more.shown.is_code;
    line.shown.counts += more.shown.counts;
    line.instructions += more.instructions;
    line.idle_instructions += more.idle_instructions;
    line.divisions += more.divisions;
    for (const auto& [start, steps] : more.statements) {
      line.statements[start].items += steps.items;
      line.statements[start].warps += steps.warps;
    }
    for (const auto& [kind, accesses] : more.accesses) {
      add_to(line.accesses[kind].counts, accesses.counts);
      line.accesses[kind].object_size = accesses.object_size;
    }
  }
}

}  // namespace clrun
