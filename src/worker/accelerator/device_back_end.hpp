#pragma once

#include "expr/back_ends.hpp"
#include "expr/emit/stages.hpp"
#include "worker/device/program.hpp"

namespace clrun {

/// Computes references on the device that runs the job.
class DeviceBackEnd : public Accelerator {
 public:
  explicit DeviceBackEnd(Device& device);

  bool can_make(Graph& graph, const TablePtr& table, Faults faults) override;
  double seconds_for(Graph& graph, const std::vector<TablePtr>& tables, Faults faults, double to_beat) override;
  bool run(Graph& graph, const std::vector<TablePtr>& tables, Faults faults) override;
  [[nodiscard]] double tile_cells() const override;

  bool uses_cache = true;
  /// Why it takes no more work; empty while it does.
  std::string unfit;

 private:
  double seconds_to_build(const StagesProgram& stages);
  double seconds_to_compute(const Cost& cost);

  Device& device_;
  std::optional<double> double_rate_;
  std::map<std::string, std::unique_ptr<Program>> programs_;
};

}  // namespace clrun
