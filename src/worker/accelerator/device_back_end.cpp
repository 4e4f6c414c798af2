#include "worker/accelerator/device_back_end.hpp"

#include "worker/accelerator/device_stages.hpp"
#include "worker/accelerator/double_rate.hpp"

namespace clrun {
namespace {

// The constants of the estimates are fitted to the heavy jobs of tests/bench, on PoCL with 2 cores and on an H100. To
// fit them again, compare the "check" times that -v gives under --check-on host and --check-on device.
constexpr double seconds_to_load = 0.005;
struct BuildSeconds {
  double program, kernel;
};
constexpr BuildSeconds build_on_cpu{1.2, 0.3};
constexpr BuildSeconds build_on_gpu{0.25, 0.02};
constexpr double bytes_per_second = 5e9;
constexpr double seconds_of_a_pass = 25e-6;
/// A CPU's compiler runs one position at a time, without the interpreter's vectors or BLAS.
constexpr double operations_per_core_second = 1.5e9;
constexpr double seconds_of_a_lone_operation = 4e-9;
// On a GPU, in the multiply-adds of double_rate_of().
constexpr double price_of_an_operation = 3;
constexpr double price_of_a_matrix_term = 2;
constexpr double price_of_a_cell = 50;

std::string failure_text() {
  return fmt::format("it failed: {}", split(as_error(std::current_exception()).what(), '\n')[0]);
}

}  // namespace

DeviceBackEnd::DeviceBackEnd(Device& device) : device_(device) {
  if (!device.info().has("cl_khr_fp64")) unfit = "it has no doubles";
  if (!device.info().has_long()) unfit = "it has no long";
  if (device.quirks().is_simulator) unfit = "it is a simulator";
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
  // A job is run again and again while its kernel is worked on, so a build that is kept serves several runs.
  const double runs = uses_cache ? 4 : 1;
  const std::string text = stages.text();
  if (programs_.contains(text)) return 0;
  if (uses_cache && Program::is_cached(device_, text, "")) return seconds_to_load;
  const auto kernels = static_cast<double>(stages.kernels.size());
  const BuildSeconds seconds = device_.info().is_cpu() ? build_on_cpu : build_on_gpu;
  return (seconds.program + seconds.kernel * kernels) / runs;
}

double DeviceBackEnd::seconds_to_compute(const Cost& cost) {
  const DeviceInfo& info = device_.info();
  if (info.is_cpu())
    return cost.passes * seconds_of_a_pass + (cost.operations + 2 * cost.multiply_adds) /
                                                 (operations_per_core_second * static_cast<double>(info.compute_units));
  try {
    if (!double_rate_) double_rate_ = double_rate_of(device_, uses_cache);
  } catch (const std::exception&) {
    unfit = failure_text();
    return INFINITY;
  }
  if (*double_rate_ == 0) unfit = "it flushes small floats";
  return cost.passes * seconds_of_a_pass + cost.depth * seconds_of_a_lone_operation +
         (price_of_an_operation * cost.operations + price_of_a_matrix_term * cost.multiply_adds +
          price_of_a_cell * cost.cells) /
             *double_rate_;
}

double DeviceBackEnd::seconds_for(Graph& graph, const std::vector<TablePtr>& tables, Faults faults, double to_beat) {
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
    unfit = failure_text();
    return false;
  }
}

}  // namespace clrun
