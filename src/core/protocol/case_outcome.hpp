#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "core/base/error.hpp"
#include "core/base/text.hpp"
#include "core/protocol/explanation.hpp"
#include "core/protocol/profile.hpp"

namespace clrun {

/// A param and its value, spelt as a literal.
struct Setting {
  std::string name;
  std::string value;
  bool operator==(const Setting&) const = default;
};
using Settings = std::vector<Setting>;

/// One wrong value, as text.
struct Mismatch {
  std::string element;
  std::string got;
  std::string wanted;
  std::string allowed;
  Strings inputs;  ///< What the reference read, as "x[3] = 0.5".
};

/// A 2-D result, scaled down if it is large.
struct Picture {
  size_t width = 0;
  size_t height = 0;
  std::vector<uint8_t> pixels;  ///< RGBA.
  std::vector<uint8_t> wrong;   ///< For each pixel, how much of it is wrong: 0 to 255.
};

/// One check of a job, added up over the times that it ran.
struct CheckResult {
  std::string that;
  FilePlace place;
  bool passed = true;
  uint64_t compared = 0;
  uint64_t wrong = 0;
  uint64_t unwritten = 0;
  /// Not wrong, but allowed so much that passing proves nothing.
  uint64_t undecided = 0;
  /// Integers that differ from what is wanted, and pass because a rounding may go that way.
  uint64_t rounded = 0;
  double largest_error = 0;
  double largest_tolerance = 0;
  bool estimated = false;  ///< The tolerance is, since it is that of a reference's results.
  /// What the copy in double has shown, in words, or why there is none. Empty if it could not have changed the verdict.
  std::string in_double;
  bool is_sharp = false;  ///< That copy has decided, and not the tolerance.
  /// It fails by no more than rounding may cost either side, or through functions of which no accuracy is promised.
  bool may_be_rounding = false;
  bool sees_change = false;  ///< That copy would have told an update in place from none.
  std::string when;          ///< The loop variables at the failure, as "t = 3".
  std::vector<Mismatch> mismatches;
  std::string diagnosis;
  Strings notes;
  Strings warnings;
  Strings map;
  Picture picture;
  uint64_t fingerprint = 0;         ///< Of the wrong values, to tell whether another run gives the same.
  bool varies = false;              ///< It has given others.
  std::string checked_on;           ///< "device" if that helped to compute the reference, else "host".
  std::string cure;                 ///< A rule under which it would pass, if one is known.
  Strings subjects;                 ///< The buffers that it is about.
  bool reference_was_kept = false;  ///< From an earlier case.

  // What a pass does not prove in this case. It matters only if it is so in every case of the job.
  std::string weakness;  ///< Its cause and its cure; empty if the check is not weak.
  bool may_be_weak = false;
  bool is_circular = false;  ///< That weakness is that the reference is the kernel itself.
  Strings outputs;           ///< The buffers that it checks.
  Strings inputs;            ///< Those that it reads as the host filled them.
  Strings idle_inputs;       ///< Those of them that it would not miss.
  Strings untaken;           ///< The branches of its reference that no element took, in words.

  /// The first element of a result that is wrong, or that a condition fails on. Empty if there is none.
  [[nodiscard]] std::string first_wrong() const;
  /// Turns a failure into a pass. Its wrong values must have been counted as something else.
  void excuse();
  /// Counts in another time that the same check ran, or another check.
  void add(const CheckResult& other);
};

/// Repeated measurements of one duration, in seconds.
struct Timing {
  size_t samples = 0;
  double median = 0;
  double lower_quartile = 0;
  double upper_quartile = 0;
  double minimum = 0;
  double noise = 0;                  ///< The distance between the quartiles over the median.
  std::vector<double> quantiles;     ///< Evenly spaced from the fastest to the slowest, for drawing.
  std::vector<double> some_samples;  ///< As they were taken, evenly spaced in time.
};

/// What a driver tells of a kernel's needs; 0 for what it does not.
struct Resources {
  uint64_t private_bytes = 0;  ///< Of a work-item.
  uint64_t local_bytes = 0;    ///< Of a work-group.
  uint64_t registers = 0;
  uint64_t spilled_bytes = 0;
};

/// "32 registers, 4 KiB local"; empty if nothing is known.
std::string resources_text(const Resources& resources);

/// One launch of a job, added up over the times that it ran. The ranges are those of the last.
struct LaunchResult {
  std::string kernel;
  std::vector<size_t> global;
  std::vector<size_t> local;  ///< Empty if the driver chose.
  uint64_t count = 0;
  double seconds = 0;
  Timing timing;
  Resources resources;  ///< Asked for only if it is timed.
};

inline double total_seconds(const std::vector<LaunchResult>& launches) {
  double total = 0;
  for (const LaunchResult& launch : launches) total += launch.seconds;
  return total;
}

/// What a device can do at best, as measured.
struct Ceiling {
  double bytes_per_second = 0;
  double flops_per_second = 0;
};

/// The time of a case over that of the other side of --against, from timing the two in turns.
struct Ratio {
  double value = 0;
  double low = 0;  ///< With `high`, where the true ratio lies with 99% confidence.
  double high = 0;
  double other_seconds = 0;
  size_t rounds = 0;
  std::string words;
};

struct BenchResult {
  Timing timing;  ///< Of all the launches of one run together.
  double bytes = 0;
  double flops = 0;
  Ceiling ceiling;
  double build_seconds = 0;
  double transfer_seconds = 0;
  std::string comparison;  ///< With a baseline, in words.
  Ratio against;
  std::string slowdown;  ///< In words, if it is slower than the baseline allows.
};

/// Where a case's time went.
struct StageTime {
  std::string name;
  double seconds = 0;
};

enum class KernelCopy : uint8_t { none, checked, in_double, traced };

/// What a worker has seen of one case. The verdict is not its business: see VerdictRules.
struct CaseOutcome {
  std::string device;
  std::string host;  ///< Empty for this machine.
  Status status = Status::passed;
  std::string message;            ///< Why it did not pass, unless a check says that.
  std::vector<Finding> findings;  ///< The parts of that which have a place.
  std::vector<LaunchResult> launches;
  std::vector<CheckResult> checks;
  std::string reference;  ///< What gave the results that checks read as the reference's, in words.
  std::string against;    ///< The same for --against.
  Strings warnings;
  Strings notes;                          ///< Worth knowing, and no sign of a fault.
  Strings printed;                        ///< Buffers that were asked for.
  Strings dumped;                         ///< The files that --dump has written.
  std::string output;                     ///< What kernels printed.
  uint64_t accepted_findings = 0;         ///< Of the sanitizer, by the job's "allow".
  Strings allowances;                     ///< The rules that would accept its findings. Empty if any cannot be.
  std::string sanitized;                  ///< What that has checked, in words.
  KernelCopy lost_in = KernelCopy::none;  ///< It has ended in that copy, which says nothing about the kernel.
  bool vacuous = false;                   ///< The checks hold without the kernel.

  bool unchanged = false;     ///< --against has named the very kernels that it runs.
  std::vector<Finding> gaps;  ///< What kernels have written and its checks leave out, each with its cure.

  BenchResult bench;
  std::string first_wrong;  ///< The element that --explain would best be given, if it can look inside the kernels.
  std::vector<Explanation> explanations;
  Profile profile;
  /// For each part of its first kernel that can be skipped, 1 if an item has run it. Empty if that is not known.
  std::vector<uint8_t> reached;
  /// What --explain or --print was given that the case does not have, with why. For a buffer of another job, that is
  /// empty.
  Settings unanswered;

  std::vector<StageTime> stages;
  uint64_t peak_memory = 0;
  Strings files;  ///< Every file that the case read.
  /// Changes with what else its outcome depends on: the driver, its variables and a compiled reference.
  uint64_t surroundings = 0;

  void end_with(const Error& error);
  [[nodiscard]] bool is_good() const { return has_succeeded(status) || status == Status::skipped; }
  [[nodiscard]] bool checks_held() const { return status == Status::passed || status == Status::inconclusive; }
  [[nodiscard]] bool is_failure() const { return clrun::is_failure(status); }
};

/// "N=1000, TILE=16"
inline std::string settings_text(const Settings& settings, std::string_view separator = ", ") {
  return join(settings, separator, [](const Setting& setting) { return setting.name + "=" + setting.value; });
}

}  // namespace clrun
