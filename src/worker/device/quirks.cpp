#include "worker/device/quirks.hpp"

namespace clrun {

Quirks quirks_of(const DeviceInfo& device) {
  const bool pocl = device.platform == "Portable Computing Language";
  const bool nvidia = device.has("cl_nv_compiler_options");
  return {.reads_types_by_name = pocl,
          .compiles_at_launch = pocl,
          .compiles_all_for_a_binary = pocl,
          .optimises_branches_slowly = pocl,
          .builds_in_turn = pocl,
          .keeps_stale_logs = pocl,
          .invents_private_memory = pocl,
          .crashes_on_lone_image_buffer = pocl && device.driver.starts_with("3.1"),
          .invents_local_memory = nvidia,
          .takes_nvidia_options = nvidia,
          .binary_is_ptx = nvidia,
          .is_simulator = device.is_oclgrind()};
}

}  // namespace clrun
