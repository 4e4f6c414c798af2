#pragma once

#include "core/base/location.hpp"
#include "core/protocol/case_options.hpp"
#include "core/protocol/case_outcome.hpp"
#include "core/protocol/device_info.hpp"
#include "core/protocol/signature.hpp"

namespace clrun {

enum class Task {
  run_case,
  list_devices,
  describe_program,
  give_results,  ///< As the other side of --against, for a worker on the user's machine.
};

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
  bool verbose = false;
};

/// A change to any source or header whose text has a digest.
struct SourceEdit {
  uint64_t digest = 0;
  size_t from = 0, to = 0;
  std::string text;
};

/// How a worker is to change a job's programs. A reference is left as it is.
struct MutantEdits {
  std::vector<SourceEdit> edits;  ///< Those that insert at one place do so in this order.
  /// If so, they may call clrun_chosen(n), which tells whether n is `choice`, and clrun_signal(), which prints
  /// `signal`.
  bool is_switched = false;
  size_t choice = 0;
  bool has_small_cases = false;  ///< A switched program may then take far longer to optimise than to run.

  static constexpr std::string_view signal = "@~@";
};

/// A job that has been checked, as its files read.
struct JobText {
  std::string path;
  std::string text;
  std::vector<Provenance> parts = {};
  Settings bases = {};  ///< The path and the text of each file that it extends.
  // What checking found; see CheckedJob.
  Strings read_before_launch = {};
  Strings read_from_reference = {};
};

/// What is wanted back from a case. None of it changes what a check finds.
struct Wanted {
  /// The diagnosis of a failure, the buffers that the job saves, and all that goes with a timing. Searches do without.
  bool details = true;
  bool pictures = false;
  Strings print = {};  ///< Slices.
  Strings explain = {};
  std::string profile = {};  ///< The model of a GPU to count for, if any.
  bool reach = false;        ///< See CaseOutcome::reached.
  Settings save = {};        ///< Buffers and their files. In a request, those that the job names too.
  bool hands_back = false;   ///< All buffers, to the program that has called clrun.
  std::string dump = {};     ///< A folder for the built programs.
  BenchSettings bench = {};
  ViewSettings view = {};
};

/// Why a case is run. It tells a worker what is worth keeping for later ones.
struct CaseOrigin {
  bool is_in_series = false;   ///< Later cases may have the same data.
  uint64_t search_id = 0;      ///< If not 0, it tells the cases of one tuning or mutation from all others.
  Strings tuned;               ///< The params that a search has set, which a reference does not follow.
  bool is_first_look = false;  ///< If its pass is to count, it is run again with all checks.
  uint64_t round = 0;          ///< How often --watch or a calling program has run jobs before.

  [[nodiscard]] bool keeps_references() const { return is_in_series || search_id != 0; }
  /// Few programs of a search are ever built again, and asking PoCL for a binary doubles the time of a build.
  [[nodiscard]] bool keeps_programs() const { return search_id == 0; }
};

/// In seconds.
struct Timeouts {
  double step = 60;  ///< For each build, check or other piece of work.
  double launch = 60;
  /// If not 0, the limit for a kernel from when it runs. A driver may still compile within a launch.
  double running = 0;
};

/// One piece of work for a worker. It names no process and holds no bulk data, so it can go to any machine.
struct Request {
  Task task = Task::run_case;
  // What is run.
  JobText job;
  CaseOptions options;  ///< Its `set` has every param in which the case differs from its job.
  uint64_t seed = 0;    ///< The option's, or else the job's.
  MutantEdits mutant;
  std::string loss_of_copy;    ///< How a checked copy has ended an earlier try. This one goes without.
  std::string loss_in_double;  ///< The same for a copy in double.
  std::string loss_in_trace;   ///< And for --explain or --profile.

  Wanted wanted;
  CaseOrigin origin;
  Timeouts timeouts;
  bool uses_cache = true;
};

/// What a worker has found out about a case before it runs a kernel that may end it.
struct Forewarning {
  std::string message;  ///< The sanitizer's, if it has findings.
  std::vector<Finding> findings;
  std::string long_loop;  ///< Where the kernel is, if it hangs.
};

/// What has gone wrong with the connection to a host. The outcome is then an error that says nothing about the case.
enum class LinkTrouble { none, lost, unreachable };

struct Reply {
  CaseOutcome outcome;
  std::vector<DeviceInfo> devices;
  std::vector<Signature> kernels;
  /// A kernel may have damaged the worker, so it must not be used again.
  bool replace_worker = false;
  /// The worker was ended from outside, so the outcome says nothing about the case.
  bool was_killed = false;
  bool was_cut_short = false;              ///< By Timeouts::running.
  bool was_lost_between_launches = false;  ///< The worker crashed while no kernel ran.
  bool has_chores = false;                 ///< The worker does them once it hears that no more requests come.
  LinkTrouble link_trouble = LinkTrouble::none;
};

}  // namespace clrun
