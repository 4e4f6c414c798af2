#include "cli/capture_account.hpp"

#include <algorithm>
#include <filesystem>

#include "cli/terminal.hpp"
#include "core/base/files.hpp"

namespace clrun {
namespace {

using State = CapturedJob::State;

std::string launches_text(uint64_t count) { return fmt::format("{} launch{}", count, count == 1 ? "" : "es"); }

class Account {
 public:
  Account(const Capture& capture, const CaptureSettings& settings, const std::string& folder)
      : capture_(capture), settings_(settings), folder_(folder), jobs_(capture.jobs()) {}

  std::string text(const Strings& remarks) {
    const bool was_ended = capture_.ending.kind != Ending::Kind::exit;
    if (was_ended) say("{} was ended by {}", settings_.command[0], capture_.ending.cause);
    if (capture_.kernels.empty()) {
      say("{}", was_ended ? "it had launched no kernel" : silence_text(capture_));
      return join(lines_, "\n");
    }
    say_of_jobs();
    say_of_others();
    say_of_sources();
    for (const std::string& remark : remarks) say("{}", remark);
    if (was_ended && std::ranges::count(jobs_, State::unfinished, &CapturedJob::state) == 0 && has_left_out() &&
        capture_.cause_of_end.empty()) {
      constexpr uint64_t last_few = 20;
      say("no launch that was kept was running then; --launches {}.. keeps the last ones",
          capture_.launches - std::min(capture_.launches, last_few));
    }
    uint64_t launches = 0;
    for (const CapturedKernel& kernel : capture_.kernels) launches += kernel.launches;
    say("{} for {}{}", counted(jobs_.size(), "job"), launches_text(launches),
        jobs_.empty() ? ""
                      : fmt::format(", {}; to replay: clrun {}", bytes_text(capture_.bytes), shell_quoted(folder_)));
    return fmt::format("{}\n\n{}", join(lines_, "\n"), table());
  }

 private:
  template <class... Args>
  void say(fmt::format_string<Args...> format, Args&&... args) {
    const std::string line = "clrun: " + fmt::format(format, std::forward<Args>(args)...);
    add_once(lines_, line);
  }

  [[nodiscard]] std::string path_of(const CapturedJob& job) const { return path_from(folder_, job.name); }
  [[nodiscard]] bool has_left_out() const { return capture_.unwanted + capture_.unwatched + capture_.too_late > 0; }

  void say_of_jobs() {
    for (const CapturedJob& job : jobs_) {
      for (const std::string& warning : job.warnings) say("{}", warning);
      if (job.state != State::whole) say("{}: {}", path_of(job), job.reason);
    }
  }

  void say_of_others() {
    if (!capture_.cause_of_end.empty())
      say("the capture ended at launch {}: {}", capture_.ended_at, capture_.cause_of_end);
    for (const auto& [count, which] : {std::pair<uint64_t, std::string_view>{capture_.alike, "like one that is kept"},
                                       {capture_.idle, "that changed nothing"},
                                       {capture_.unwatched, "unseen, as too many to copy; --launches A..B keeps those"},
                                       {capture_.unwanted, "that --filter or --launches does not name"},
                                       {capture_.too_late, "from the end of the capture on"},
                                       {capture_.never_started, "that never started"}}) {
      if (count > 0) say("left out {} {}", launches_text(count), which);
    }
  }

  void say_of_sources() {
    for (const CapturedKernel& kernel : capture_.kernels) {
      if (kernel.unseen_last > 0 && capture_.cause_of_end.empty())
        say("the last launch of {} is among those; it is number {}", kernel.name, kernel.unseen_last);
    }
    Strings own;
    for (const CapturedJob& job : jobs_) {
      for (const std::string& file : job.own_files) add_once(own, std::filesystem::proximate(file).generic_string());
    }
    constexpr size_t most_named = 6;
    if (own.size() > most_named) {
      own[most_named - 1] = fmt::format("and {} more", own.size() - most_named + 1);
      own.resize(most_named);
    }
    if (!own.empty()) say("the jobs run your own {}", join(own));
    if (const auto copies = static_cast<uint64_t>(std::ranges::count(jobs_, true, &CapturedJob::runs_copy));
        copies > 0) {
      say("{} a copy of source that is in none of your files; to test what the program makes later: clrun {} -- "
          "PROGRAM",
          counted(copies, "job") + (copies == 1 ? " runs" : " run"), shell_quoted(folder_));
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
  const std::string& folder_;
  std::vector<CapturedJob> jobs_;
  Strings lines_;
};

}  // namespace

std::string silence_text(const Capture& capture) {
  if (capture.processes > 0) {
    return R"(the program used OpenCL, but launched no kernel. It may
    have found no device that it likes: OpenCV takes a CPU only with OPENCV_OPENCL_DEVICE=:CPU:0
    launch through an extension, such as command buffers
    have ended before a process that it started)";
  }
  if (!capture.layerless_loader.empty()) {
    return fmt::format(
        "no OpenCL call arrived. The OpenCL loader {} runs no layers, and there is no other; install ocl-icd 2.3 or "
        "later",
        capture.layerless_loader);
  }
  return R"(no OpenCL call arrived. The program may
    not use OpenCL, or need an option to do so
    bring an OpenCL loader of its own that runs no layers
    call a driver directly, or be linked statically
    clear its environment, run as another user or in a container, or leave the work to a process that outlives it)";
}

std::string account_of(const Capture& capture, const CaptureSettings& settings, const std::string& folder,
                       const Strings& remarks) {
  return Account(capture, settings, folder).text(remarks);
}

}  // namespace clrun
