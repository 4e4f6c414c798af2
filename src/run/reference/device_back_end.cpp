#include "run/reference/device_back_end.hpp"

#include "run/reference/device_stages.hpp"
#include "run/reference/double_rate.hpp"

namespace clrun {

DeviceBackEnd::DeviceBackEnd(Device& device) : device_(device) {
  if (!device.info().has("cl_khr_fp64")) unfit = "it has no doubles";
  if (device.info().platform == "Oclgrind") unfit = "it is a simulator";
}

bool DeviceBackEnd::can_make(Graph& graph, const TablePtr& table, Faults faults) {
  return unfit.empty() && table->layout.bytes() <= device_.info().largest_buffer &&
         StagesProgram::of(graph, {table}, faults);
}

double DeviceBackEnd::tile_cells() const {
  constexpr double most = 1 << 25;
  constexpr double share_of_memory = 1.0 / 64;
  return std::min(most, share_of_memory * static_cast<double>(device_.info().memory) / sizeof(Cell));
}

double DeviceBackEnd::seconds_to_build(const StagesProgram& stages) {
  constexpr double seconds_to_load = 0.005;
  // A job is run again and again while its kernel is worked on, so a build that is kept serves several runs.
  const double runs = uses_cache ? 4 : 1;
  const std::string text = stages.text();
  if (programs_.contains(text)) return 0;
  if (uses_cache && Program::is_cached(device_, text, "")) return seconds_to_load;
  const auto kernels = static_cast<double>(stages.kernels.size());
  return (device_.info().is_cpu() ? 1.2 + 0.3 * kernels : 0.25 + 0.02 * kernels) / runs;
}

double DeviceBackEnd::seconds_to_compute(const Cost& cost) {
  constexpr double seconds_of_a_pass = 25e-6;
  const DeviceInfo& info = device_.info();
  // A CPU's compiler runs one position at a time, without the interpreter's vectors or BLAS.
  if (info.is_cpu())
    return cost.passes * seconds_of_a_pass +
           (cost.operations + 2 * cost.multiply_adds) / (1.5e9 * static_cast<double>(info.compute_units));
  if (!double_rate_) double_rate_ = double_rate_of(device_, uses_cache);
  if (*double_rate_ == 0) unfit = "it flushes small floats";
  constexpr double seconds_of_a_lone_operation = 4e-9;
  constexpr double multiply_adds_per_cell = 50;
  return cost.passes * seconds_of_a_pass + cost.depth * seconds_of_a_lone_operation +
         (3 * cost.operations + 2 * cost.multiply_adds + multiply_adds_per_cell * cost.cells) / *double_rate_;
}

double DeviceBackEnd::seconds_for(Graph& graph, const std::vector<TablePtr>& tables, Faults faults, double to_beat) {
  constexpr double bytes_per_second = 5e9;
  const StagesProgram stages = StagesProgram::of(graph, tables, faults).value();
  const bool takes_steps = std::get<stage::Rounds>(tables.back()->stage().work).start != nullptr;
  size_t bytes = tables.back()->layout.bytes() * (takes_steps ? 3 : 1);
  for (const ContentsPtr& input : stages.inputs) bytes += input->layout.bytes();
  const double around = seconds_to_build(stages) + static_cast<double>(bytes) / bytes_per_second;
  if (around >= to_beat) return INFINITY;
  Cost cost;
  cost.add(tables);
  return around + seconds_to_compute(cost);
}

bool DeviceBackEnd::run(Graph& graph, const std::vector<TablePtr>& tables, Faults faults) {
  constexpr size_t most_kept = 64;
  const StagesProgram stages = StagesProgram::of(graph, tables, faults).value();
  const std::string text = stages.text();
  try {
    if (programs_.size() >= most_kept) programs_.clear();
    if (!programs_.contains(text)) programs_.emplace(text, std::make_unique<Program>(device_, text, "", uses_cache));
    return run_on_device(graph, device_, *programs_.at(text), stages, tables);
  } catch (const std::exception&) {
    // Out of memory, or a compiler that fails: the host can still do it.
    unfit = fmt::format("it failed: {}", split(as_error(std::current_exception()).what(), '\n')[0]);
    return false;
  }
}

}  // namespace clrun
