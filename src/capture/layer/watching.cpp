#include "capture/layer/watching.hpp"

#include "capture/layer/listener.hpp"
#include "capture/spool/files.hpp"

namespace clrun::layer {
namespace {

// Costs are in bytes that are copied.
constexpr uint64_t cost_of_a_file = 64 << 10;
constexpr uint64_t budget_of_a_kernel = 256 << 20;
constexpr uint64_t budget_of_all = 16 * budget_of_a_kernel;
constexpr uint64_t always_watched = 4;

/// One that counts the launches would be new each time.
constexpr uint64_t most_values = 16;

bool is_new(uint64_t slot, uint64_t value) {
  spool::SeenValue* all = spool::row_for(ledger().values, slot);
  if (all == nullptr || all->count >= most_values) return false;
  spool::SeenValue* own = spool::row_for(ledger().values, joined(slot, joined(value, 1)));
  if (own == nullptr || own->count++ > 0) return false;
  ++all->count;
  return true;
}

/// A handle is another in each run.
bool is_value(const GivenArgument& argument) {
  void* const handle = argument.as_handle();
  return argument.kind == GivenArgument::Kind::bytes && (handle == nullptr || !is_object(handle));
}

bool has_new_value(uint64_t key, const LaunchCall& call, const KernelFacts* kernel) {
  uint64_t shape = 0;
  for (const std::span<const size_t> range : {call.global, call.local}) {
    for (const size_t extent : range) shape = joined(shape, extent);
    shape = joined(shape, range.size());
  }
  bool has_new = is_new(joined(key, 0), shape);
  for (size_t i = 0; kernel != nullptr && i < kernel->arguments.size(); ++i) {
    if (is_value(kernel->arguments[i]))
      has_new |= is_new(joined(key, i + 1), std::hash<std::string>()(kernel->arguments[i].bytes));
  }
  return has_new;
}

}  // namespace

bool is_watched(const spool::KernelTally& tally, uint64_t earlier, const LaunchCall& call, const KernelFacts* kernel) {
  if (ledger().watch != spool::Watch::within_budget) return ledger().watch == spool::Watch::all || earlier == 0;
  const bool has_new = has_new_value(tally.key, call, kernel);
  if (earlier < always_watched || (tally.cost < budget_of_a_kernel && ledger().cost < budget_of_all)) return true;
  if (tally.cost >= 4 * budget_of_a_kernel) return std::has_single_bit(earlier);
  // Four for each doubling of their number.
  return has_new || earlier >> std::countr_zero(earlier) < 8;
}

void note_cost(spool::KernelTally& tally, const spool::Launch& recorded) {
  const uint64_t cost = cost_of_a_file + spool::bytes_of(recorded);
  tally.cost += cost;
  ledger().cost += cost;
}

}  // namespace clrun::layer
