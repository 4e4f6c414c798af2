#pragma once

#include "core/protocol/device_info.hpp"

namespace clrun {

/// Where a driver departs from what the specification leads one to expect. No other code asks which driver it has.
struct Quirks {
  // PoCL
  /// It knows images and samplers only by the names of their types, and not through a typedef.
  bool reads_types_by_name;
  /// It makes code of a kernel only once that is launched.
  bool compiles_at_launch;
  /// To give a binary it compiles every kernel of a program, launched or not.
  bool compiles_all_for_a_binary;
  /// It can take minutes to optimise a kernel with barriers and hundreds of branches.
  bool optimises_branches_slowly;
  /// It compiles one program at a time, in any order that they are asked for.
  bool builds_in_turn;
  /// Its cache ignores comments and empty lines, and answers with the log of the earlier text.
  bool keeps_stale_logs;
  /// It gives 1 KiB of private memory for any kernel.
  bool invents_private_memory;
  /// It crashes on a kernel whose only memory is an image1d_buffer_t.
  bool crashes_on_lone_image_buffer;

  // NVIDIA
  /// It gives one byte of local memory for a kernel that has none.
  bool invents_local_memory;
  /// It takes the -cl-nv- options, which any other refuses. Only with one of them does it tell of registers.
  bool takes_nvidia_options;
  bool binary_is_ptx;

  // Oclgrind
  /// It interprets kernels, so it is slow. It gives up on some that are optimised.
  bool is_simulator;
};

Quirks quirks_of(const DeviceInfo& device);

}  // namespace clrun
