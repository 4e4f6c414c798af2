#include "cli/capture_command.hpp"

#include <algorithm>
#include <system_error>

#include "capture/capture.hpp"
#include "cli/terminal.hpp"
#include "core/base/files.hpp"
#include "core/base/limits.hpp"
#include "core/platform/library.hpp"

namespace clrun {
namespace {

using State = CapturedJob::State;

std::string launches_text(uint64_t count) { return fmt::format("{} launch{}", count, count == 1 ? "" : "es"); }

/// Why no launch may have come.
std::string silence_text(const Capture& capture) {
  if (capture.processes > 0) {
    return R"(the program used OpenCL, but launched no kernel. It may
    have found no device that it likes: OpenCV takes a CPU only with OPENCV_OPENCL_DEVICE=:CPU:0
    launch through an extension, such as command buffers
    have ended before a process that it started)";
  }
  const std::string loader = path_of_library("libOpenCL.so.1");
  if (is_file(loader) && read_file(loader, limits::buffer_bytes).find("OPENCL_LAYERS") == std::string::npos) {
    // Another loader may list other devices, so clrun does not choose one for the program.
    return fmt::format(R"(no OpenCL call arrived, and the OpenCL loader {} runs no layers.
    Put ocl-icd 2.3 or later first in LD_LIBRARY_PATH, and see with clrun --list-devices that it finds your device.
    If it does not, name the driver: for NVIDIA, OCL_ICD_VENDORS=libnvidia-opencl.so.1)",
                       loader);
  }
  return R"(no OpenCL call arrived. The program may
    not use OpenCL, or need an option to do so
    bring an OpenCL loader of its own that runs no layers
    call a driver directly, or be linked statically
    clear its environment, run as another user or in a container, or leave the work to a process that outlives it)";
}

class Account {
 public:
  Account(const Capture& capture, const CaptureSettings& settings) : capture_(capture), settings_(settings) {
    for (const CapturedKernel& kernel : capture.kernels) std::ranges::copy(kernel.jobs, std::back_inserter(jobs_));
    std::ranges::sort(jobs_, {}, &CapturedJob::name);
  }

  std::string text() {
    const bool was_ended = capture_.ending.kind != Ending::Kind::exit;
    if (was_ended) say("{} was ended by {}", settings_.command[0], capture_.ending.cause);
    if (capture_.kernels.empty()) {
      say("{}", was_ended ? "it had launched no kernel" : silence_text(capture_));
      return join(lines_, "\n");
    }
    say_of_jobs();
    say_of_others();
    if (was_ended && std::ranges::count(jobs_, State::unfinished, &CapturedJob::state) == 0 && has_left_out() &&
        capture_.cause_of_end.empty()) {
      constexpr uint64_t last_few = 20;
      say("no launch that was kept was running then; --launches {}.. keeps the last ones",
          capture_.launches - std::min(capture_.launches, last_few));
    }
    uint64_t launches = 0;
    for (const CapturedKernel& kernel : capture_.kernels) launches += kernel.launches;
    say("{} for {}{}", counted(jobs_.size(), "job"), launches_text(launches),
        jobs_.empty()
            ? ""
            : fmt::format(", {}; to replay: clrun {}", bytes_text(capture_.bytes), shell_quoted(settings_.folder)));
    return fmt::format("{}\n\n{}", join(lines_, "\n"), table());
  }

 private:
  template <class... Args>
  void say(fmt::format_string<Args...> format, Args&&... args) {
    const std::string line = "clrun: " + fmt::format(format, std::forward<Args>(args)...);
    add_once(lines_, line);
  }

  [[nodiscard]] std::string path_of(const CapturedJob& job) const { return path_from(settings_.folder, job.name); }
  [[nodiscard]] bool has_left_out() const { return capture_.unwanted + capture_.repeats + capture_.too_late > 0; }

  void say_of_jobs() {
    for (const CapturedJob& job : jobs_) {
      for (const std::string& warning : job.warnings) say("{}", warning);
      if (job.state != State::whole) say("{}: {}", path_of(job), job.reason);
    }
  }

  void say_of_others() {
    if (!capture_.cause_of_end.empty())
      say("the capture ended at launch {}: {}", capture_.ended_at, capture_.cause_of_end);
    const std::string repeats =
        fmt::format("beyond the first {} of a kernel and shape; --launches A..B keeps those", kept_of_each_shape);
    for (const auto& [count, which] : {std::pair<uint64_t, std::string_view>{capture_.repeats, repeats},
                                       {capture_.unwanted, "that --filter or --launches does not name"},
                                       {capture_.too_late, "from the end of the capture on"},
                                       {capture_.never_started, "that never started"}}) {
      if (count > 0) say("left out {} {}", launches_text(count), which);
    }
  }

  [[nodiscard]] std::string table() const {
    std::vector<Strings> rows{{"kernel", "launches", "device time", "kept", "job"}};
    for (const CapturedKernel& kernel : capture_.kernels) {
      const auto best = std::ranges::min_element(kernel.jobs, {}, &CapturedJob::state);
      rows.push_back({kernel.name, std::to_string(kernel.launches),
                      kernel.seconds ? (kernel.is_estimated ? "about " : "") + seconds_text(*kernel.seconds) : "-",
                      std::to_string(kernel.jobs.size()), best == kernel.jobs.end() ? "-" : path_of(*best)});
    }
    return table_text(rows);
  }

  const Capture& capture_;
  const CaptureSettings& settings_;
  std::vector<CapturedJob> jobs_;
  Strings lines_;
};

}  // namespace

int run_capture(const CaptureSettings& settings, Runner& runner, void (*on_signal)()) {
  std::optional<ForegroundProcess> process;
  try {
    const Capture captured = capture(settings, runner, process, on_signal);
    (void)std::fputs((Account(captured, settings).text() + "\n").c_str(), stderr);
  } catch (const std::system_error& error) {
    (void)std::fputs(fmt::format("clrun: {}\n", error.what()).c_str(), stderr);
    // As a shell does.
    if (!process) return error.code() == std::errc::no_such_file_or_directory ? 127 : 126;
  }
  return process->end_alike();
}

}  // namespace clrun
