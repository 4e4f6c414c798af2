#pragma once

#include <string>
#include <string_view>

#include "core/platform/disk.hpp"

// How a worker and its parent talk on one machine. Kernels and compilers print what they like, so this travels apart
// from the worker's output. The parent sends a Request. The worker sends any number of DiskCalls, each of which gets
// a DiskAnswer, and of Forewarnings, and then its Reply.
namespace clrun {

constexpr std::string_view worker_argument = "--worker";
/// For one whose parent is a relay. In place of DiskCalls it sends errands.
constexpr std::string_view far_worker_argument = "--far-worker";
/// With a host after it, for a process that passes for a worker and has its cases run there.
constexpr std::string_view deputy_argument = "--deputy";

// The handles that a worker inherits.
constexpr int channel_handle = 0;
constexpr int activity_handle = 1;

// The first byte of a worker's message.
constexpr char reply_mark = 'R';
constexpr char disk_call_mark = 'D';
constexpr char forewarning_mark = 'F';
constexpr char errand_mark = 'E';

struct DiskCall {
  enum class Kind { facts_of, real_path, open, make_folder, start_draft, put_draft_in_place, hand_back, reach_caller };
  Kind kind = Kind::facts_of;
  std::string path;
};

/// Where a call asks for a file or a channel, that comes along, so no data passes through the parent.
struct DiskAnswer {
  int error = 0;  ///< Of std::generic_category().
  FileFacts facts;
  std::string path;
};

}  // namespace clrun
