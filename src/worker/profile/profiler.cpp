#include "worker/profile/profiler.hpp"

#include <algorithm>
#include <bit>

#include "source/traced/regions.hpp"
#include "worker/build/resources.hpp"
#include "worker/profile/bottlenecks.hpp"

namespace clrun {
namespace {

/// A step that repeats is counted each time until a case has had so many events.
constexpr uint64_t for_repeats = 1 << 25;
constexpr uint64_t for_a_launch = 1 << 17;
/// What a GPU's driver is taken to choose; see TracedLaunch.
constexpr size_t usual_gpu_group = 256;

std::string percent_text(double share) { return fmt::format("{:.2g}%", std::min(99.0, 100 * share)); }

/// One launch of a job, over the times that it runs.
class StepProfile {
 public:
  StepProfile(const Setup& setup, const Request& request, const GpuModel& model)
      : setup_(setup), request_(request), model_(model) {}

  /// Returns the work that it has taken.
  uint64_t count(const ReadyLaunch& launch) {
    TracedLaunch traced(setup_, launch, request_.uses_cache, usual_gpu_group);
    const LaunchCounts counts = count_launch(traced, model_, request_.options.sanitize == Sanitize::all);
    latest_ = Tally(traced, counts, model_);
    sum_.add(latest_);
    ++counted_launches_;
    group_share_ = std::min(group_share_, counts.group_share);
    event_share_ = std::min(event_share_, counts.event_share);
    is_cut_short_ |= counts.is_cut_short;
    if (const std::string& call = traced.kernel.copy.unseen_access; !call.empty())
      unseen_ = fmt::format("accesses through {} are not counted", call);

    const Device& device = setup_.session.device;
    kernel_ = launch.signature.name;
    const auto& global = traced.groups().global;
    facts_.group_size = std::min(traced.groups().items_in_each(), global[0] * global[1] * global[2]);
    facts_.groups = traced.groups().count();
    facts_.compute_units = device.info().is_cpu() ? 0 : device.info().compute_units;
    facts_.resources = resources_of(launch.kernel, device.quirks(), kernel_, launch.program.built().log());
    // A CPU's stack says nothing of a GPU.
    if (device.info().is_cpu()) facts_.resources = {.local_bytes = facts_.resources.local_bytes};
    facts_.occupancy = occupancy_of(model_, facts_.group_size, facts_.resources);
    return std::max(counts.work, for_a_launch);
  }

  /// The latest launch that was counted stands for this one.
  void skip() { sum_.add(latest_); }

  KernelProfile finish() {
    KernelProfile profile;
    std::vector<Tally::Line*> lines;
    for (auto& [place, line] : sum_.lines) lines.push_back(&line);
    std::ranges::stable_sort(lines, {}, &Tally::Line::order);
    for (Tally::Line* line : lines) {
      ProfiledLine& shown = line->shown;
      for (const auto& [start, steps] : line->statements) {
        if (steps.warps == 0) continue;
        const double active = static_cast<double>(steps.items) / static_cast<double>(steps.warps * model_.warp);
        shown.active = shown.runs == 0 ? active : std::min(shown.active, active);
        shown.runs = std::max(shown.runs, steps.items);
      }
      profile.counts += shown.counts;
      profile.lines.push_back(shown);
    }
    profile.kernel = kernel_;
    profile.launches = sum_.launches;
    profile.bytes = sum_.bytes;
    profile.sample = sample_text();
    profile.has_run_all = counted_launches_ == sum_.launches && group_share_ == 1 && !is_cut_short_;
    profile.shortfall = is_cut_short_ ? stopped_items_text : unseen_;
    profile.uses = resources_text(facts_.resources);
    profile.occupancy = facts_.occupancy.text();
    profile.bottlenecks = bottlenecks_in(sum_, facts_, model_);
    return profile;
  }

 private:
  [[nodiscard]] std::string sample_text() const {
    Strings limits;
    if (counted_launches_ < sum_.launches)
      limits.push_back(fmt::format("{} of {}", counted_launches_, counted(sum_.launches, "launch")));
    if (group_share_ < 1) limits.push_back(percent_text(group_share_) + " of the work-groups");
    if (event_share_ < 1)
      limits.push_back(fmt::format("lanes, sectors and wavefronts from {} of {} steps and accesses",
                                   percent_text(event_share_), limits.empty() ? "the" : "their"));

    return join(limits, ", and ");
  }

  const Setup& setup_;
  const Request& request_;
  const GpuModel& model_;
  std::string kernel_;
  Tally sum_, latest_;
  LaunchFacts facts_;
  uint64_t counted_launches_ = 0;
  double group_share_ = 1, event_share_ = 1;
  bool is_cut_short_ = false;
  std::string unseen_;
};

}  // namespace

void profile_case(const Setup& setup, const Request& request, const History& history, CaseOutcome& outcome) {
  const GpuModel model = gpu_model(request.wanted.profile, setup.session.device.info());
  // In the order of CaseOutcome::launches.
  std::vector<const step::Launch*> order;
  std::map<const step::Launch*, StepProfile> steps;
  uint64_t work = 0;
  history.replay(history.size() - 1, [&](const ReadyLaunch& launch, size_t /*number*/) {
    if (launch.number == 1) order.push_back(&launch.step);
    if (std::ranges::count(launch.range.global, 0) > 0) return;
    const auto [entry, is_first] = steps.try_emplace(&launch.step, setup, request, model);
    if (is_first || work < for_repeats || std::has_single_bit(launch.number) ||
        request.options.sanitize == Sanitize::all) {
      work += entry->second.count(launch);
    } else {
      entry->second.skip();
    }
  });

  Profile& profile = outcome.profile;
  profile.model = model.text();
  uint64_t bytes = 0;
  for (size_t i = 0; i < order.size(); ++i) {
    if (!steps.contains(order[i])) continue;
    KernelProfile& kernel = profile.kernels.emplace_back(steps.at(order[i]).finish());
    if (i < outcome.launches.size()) kernel.seconds = outcome.launches[i].timing.median;
    profile.totals += kernel.counts;
    bytes += kernel.bytes;
  }
  const auto is_whole = [](const KernelProfile& kernel) { return kernel.shortfall.empty(); };
  if (outcome.bench.timing.samples == 0 || !std::ranges::all_of(profile.kernels, is_whole)) return;
  if (!setup.job.bytes) outcome.bench.bytes = static_cast<double>(bytes);
  if (!setup.job.flops) outcome.bench.flops = static_cast<double>(profile.totals.flops);
}

std::vector<uint8_t> regions_reached(const Setup& setup, const Request& request, const History& history) {
  std::vector<uint8_t> reached;
  history.replay(0, [&](const ReadyLaunch& launch, size_t /*number*/) {
    TracedLaunch traced(setup, launch, request.uses_cache, usual_gpu_group);
    const std::vector<uint64_t> counts = traced.run(plan_for(clrun_counts), groups_to_count(traced)).counts;
    const std::map<const tree::Node*, traced::Region> regions = traced::regions_of(traced.kernel.read.tree);
    std::map<const tree::Node*, size_t> places;
    for (size_t site = 0; site < traced.kernel.copy.sites.size(); ++site) {
      const tree::Node* node = traced.kernel.copy.sites[site].node;
      if (!regions.contains(node)) continue;
      if (places.try_emplace(node, reached.size()).second) reached.push_back(0);
      if (counts.at(2 * site + 1) > 0) reached[places[node]] = 1;
    }
  });
  return reached;
}

}  // namespace clrun
