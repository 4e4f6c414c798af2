#pragma once

#include "core/protocol/device_info.hpp"
#include "core/protocol/result.hpp"
#include "core/protocol/signature.hpp"

namespace clrun {

enum class Task { run_case, list_devices, describe_program };

/// Where references are computed.
enum class CheckOn { quickest, host, device };

/// How to time a case once it has passed.
struct BenchSettings {
  bool enabled = false;
  bool cold = false;
  double seconds = 2;         ///< The budget for sampling.
  double hopeless_above = 0;  ///< If not 0, sampling stops as soon as the case is seen to be slower than this.
};

/// How to show a case frame by frame.
struct ViewSettings {
  std::string buffer;
  uint64_t frames = 0;  ///< 0 for as long as the window is open.
  std::string record;   ///< A folder for the frames.
  bool window = false;
  bool watch = false;
};

/// What --against names: the same job, in another way.
struct Against {
  std::string kind;  ///< "git", "device" or "options"; empty for none.
  std::string value;

  [[nodiscard]] std::string text() const { return kind.empty() ? "" : kind + ":" + value; }
};

/// The parts of Oclgrind that can be left out, by what they look for.
namespace plug_ins {
constexpr const char* uninitialised = "uninitialised values";
constexpr const char* races = "data races";
}  // namespace plug_ins

/// What a case is run with, beyond its job.
struct RunSettings {
  bool validate = false;
  bool guards = true;
  bool cache = true;
  bool edges = false;
  bool sanitize = false;
  Strings plug_ins_left_out;
  bool pictures = false;
  /// For searches: what a failure is like does not matter.
  bool searching = false;
  /// Whether to put the job's programs into the cache, and take them from there.
  bool caches_programs = true;
  /// Later cases may have the same data.
  bool keeps_references = false;
  CheckOn check_on = CheckOn::quickest;
  bool verbose = false;
  Strings compiler_words;  ///< For every program: from -D, -I and --options.
  bool fast_math = true;   ///< If not, those options are taken out of every program.
  Against against;
  Strings tuned;             ///< The params that a search has set, which a reference does not follow.
  uint64_t search_id = 0;    ///< If not 0, it tells the cases of one search from all others.
  uint64_t watch_round = 0;  ///< How often --watch has run jobs before.
  Strings print;
  Settings save;              ///< Buffers and their files. In a request, those that the job names too.
  std::string dump;           ///< A folder for the built programs.
  std::vector<size_t> local;  ///< Replaces the local size of every launch.
  BenchSettings bench;
  ViewSettings view;
};

/// One piece of work for a worker. It names no process and holds no bulk data, so it can go to any machine.
struct Request {
  Task task = Task::run_case;
  std::string device;
  std::string job_path;
  std::string job_text;  ///< Of a job that has been checked.
  Settings job_bases;    ///< The path and the text of each file that it extends.
  // What checking found; see CheckedJob.
  Strings read_before_launch;
  Strings read_from_reference;
  Settings overrides;
  uint64_t seed = 0;
  double timeout = 60;
  double launch_timeout = 60;
  /// If not 0, the limit for a kernel from when it runs. A driver may still compile within a launch.
  double running_timeout = 0;
  RunSettings settings;
  MutantEdits mutant_edits;
};

struct Reply {
  Result result;
  std::vector<DeviceInfo> devices;
  std::vector<Signature> kernels;
  /// A kernel may have damaged the worker, so it must not be used again.
  bool replace_worker = false;
  /// The worker was ended from outside, so the result says nothing about the case.
  bool was_killed = false;
  bool was_cut_short = false;              ///< By `running_timeout`.
  bool was_lost_between_launches = false;  ///< The worker crashed while no kernel ran.
};

}  // namespace clrun
