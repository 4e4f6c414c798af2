#include "report/profile_words.hpp"

#include <algorithm>

#include "report/words.hpp"

namespace clrun {
namespace {

/// Exact up to 99999.
std::string count_text(uint64_t count) {
  if (count < 100'000) return std::to_string(count);
  auto value = static_cast<double>(count);
  size_t prefix = 0;
  for (; value >= 999.5; ++prefix) value /= 1000;
  return fmt::format("{:.3g}{}", value, " kMGTPE"[prefix]);
}

std::string unless_zero(uint64_t count) { return count == 0 ? "" : count_text(count); }

/// "64/8", or the cost alone if it is the least.
std::string against_least(Traffic first, const Traffic& second) {
  first += second;
  return unless_zero(first.cost) + (first.cost > first.least_cost ? "/" + count_text(first.least_cost) : "");
}

/// The same where each request would take one turn at best. A JSON report does not say so.
std::string against_requests(Traffic first, const Traffic& second) {
  first += second;
  return against_least({first.requests, first.cost, first.requests}, {});
}

std::string roofline_text(const KernelProfile& kernel, const Ceiling& ceiling) {
  if (kernel.seconds <= 0 || kernel.bytes == 0 || ceiling.bytes_per_second <= 0) return "";
  const auto flops = static_cast<double>(kernel.counts.flops);
  const auto bytes = static_cast<double>(kernel.bytes);
  const double for_bytes = bytes / ceiling.bytes_per_second;
  const double for_flops = flops / ceiling.flops_per_second;
  return fmt::format("at {:.3g} FLOP a byte the roof is {}, and it reaches {:.3g}% of that", flops / bytes,
                     for_flops > for_bytes ? "arithmetic" : "memory",
                     std::min(999.0, 100 * std::max(for_bytes, for_flops) / kernel.seconds));
}

}  // namespace

Settings profile_facts(const Result& result, const KernelProfile& kernel) {
  const Counts& counts = kernel.counts;
  const Ceiling& ceiling = result.bench.ceiling;
  Strings rates{rate_text(static_cast<double>(kernel.bytes), kernel.seconds, ceiling.bytes_per_second, "GB/s"),
                rate_text(static_cast<double>(counts.flops), kernel.seconds, ceiling.flops_per_second, "GFLOP/s")};
  std::erase(rates, "");
  Settings facts{{"time", kernel.seconds > 0 ? fmt::format("{} for {}, on this device", seconds_text(kernel.seconds),
                                                           counted(kernel.launches, "launch"))
                                             : ""},
                 {"counted", fmt::format("{} of buffers, {} FLOP and {} integer operations", bytes_text(kernel.bytes),
                                         count_text(counts.flops), count_text(counts.integer_operations))},
                 {"warning", kernel.shortfall.empty() ? "" : "the counts are too low: " + kernel.shortfall},
                 {"rate", kernel.shortfall.empty() ? join(rates) : ""},
                 {"roofline", kernel.shortfall.empty() ? roofline_text(kernel, ceiling) : ""},
                 {"model", result.profile.model},
                 {"sample", kernel.sample.empty() ? "" : kernel.sample + "; the counts are scaled up from it"},
                 {"uses", kernel.uses},
                 {"occupancy", kernel.occupancy}};
  std::erase_if(facts, [](const Setting& fact) { return fact.value.empty(); });
  return facts;
}

std::vector<Strings> profile_cells(const KernelProfile& kernel) {
  std::vector<Strings> rows{
      {"runs", "lanes", "requests", "sectors", "wavefronts", "constants", "atomics", "FLOP", "integer"}};
  for (const ProfiledLine& line : kernel.lines) {
    const Counts& counts = line.counts;
    const std::string runs = line.runs > 0        ? count_text(line.runs)
                             : !line.is_code      ? ""
                             : kernel.has_run_all ? "never"
                                                  : "unseen";
    rows.push_back({runs, line.runs > 0 ? fmt::format("{:.0f}%", 100 * line.active) : "",
                    unless_zero(counts.global_loads.requests + counts.global_stores.requests),
                    against_least(counts.global_loads, counts.global_stores),
                    against_least(counts.local_loads, counts.local_stores), against_requests(counts.constant_loads, {}),
                    against_requests(counts.global_atomics, counts.local_atomics), unless_zero(counts.flops),
                    unless_zero(counts.integer_operations)});
  }
  for (size_t column = rows[0].size(); column-- > 0;) {
    if (std::any_of(rows.begin() + 1, rows.end(), [&](const Strings& row) { return !row[column].empty(); })) continue;
    for (Strings& row : rows) row.erase(row.begin() + static_cast<ptrdiff_t>(column));
  }
  return rows;
}

}  // namespace clrun
