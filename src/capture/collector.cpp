#include "capture/collector.hpp"

#include <algorithm>
#include <cstring>
#include <filesystem>

#include "core/base/clock.hpp"
#include "core/base/interrupt.hpp"

namespace clrun {
namespace {

constexpr const char* held_ending = ".held";

// What may be traced of a kernel's launches, in bytes.
constexpr uint64_t budget_for_tracing = 64 << 20;
constexpr uint64_t cost_of_a_trace = 256 << 10;

bool has_finished(const spool::LaunchFile& file) { return file.marks().is_filled[spool::LaunchFile::after] != 0; }

bool has_started(const spool::LaunchFile& file) {
  return file.marks().is_filled[spool::LaunchFile::before] != 0 || file.marks().fate == spool::LaunchFile::unreadable ||
         !file.launch().obstacle.empty();
}

/// Jobs are whole without their trials, and writing them tells of whatever is in the way.
void if_it_can_be_tried(const std::function<void()>& trial) {
  try {
    trial();
  } catch (const CaptureStore::Full&) {
  } catch (const Error&) {
  } catch (const Interrupted&) {
  }
}

/// Returns whether that has added anything.
bool add_reach(std::vector<uint8_t>& all, const std::vector<uint8_t>& more) {
  const std::vector<uint8_t> before = all;
  all.resize(std::max(all.size(), more.size()));
  std::ranges::transform(more, all, all.begin(), std::bit_or<uint8_t>());
  return all != before;
}

}  // namespace

std::string Collector::path_of(uint64_t number, std::string_view ending) const {
  return spool::path_in(ledger_.folder.data(), number, ending);
}

bool Collector::take_finished() {
  // What is kept depends on the order. So none is taken whose predecessor may have come or ended while this has looked.
  const uint64_t known = ledger_.launches;
  std::vector<uint64_t> numbers = spool::numbers_in(ledger_.folder.data(), spool::launch_ending);
  std::erase_if(numbers, [&](uint64_t number) { return number >= known; });

  std::vector<uint64_t> over;
  std::ranges::reverse(numbers);
  for (const uint64_t number : numbers) {
    const spool::LaunchFile file(path_of(number, spool::launch_ending));
    if (has_finished(file) || file.marks().fate != spool::LaunchFile::usual || !file.launch().obstacle.empty()) {
      over.push_back(number);
    } else {
      note_running(file);
    }
  }
  std::ranges::reverse(over);
  for (const uint64_t number : over) take(spool::LaunchFile(path_of(number, spool::launch_ending)));
  return !over.empty();
}

void Collector::take_the_rest() {
  ledger_.end(spool::Ledger::clrun_has_ended_it, 0);
  for (const uint64_t number : spool::numbers_in(ledger_.folder.data(), spool::launch_ending))
    take(spool::LaunchFile(path_of(number, spool::launch_ending)));
  for (const auto& [key, kernel] : kernels_) keep_held(key, kernel);
  if (cause_of_end.empty() && ledger_.cause_of_end != spool::Ledger::clrun_has_ended_it) {
    cause_of_end = ledger_.cause_of_end == spool::Ledger::backlog
                       ? "the launches that were waiting to be stored would pass --capture-limit"
                       : std::strerror(ledger_.cause_of_end);
    ended_at = ledger_.ended_at;
  }
}

void Collector::note_running(const spool::LaunchFile& file) {
  constexpr double long_running = 1;
  const uint64_t number = file.launch().number;
  if (has_started(file) && !jobs.contains(number) &&
      now() - running_since_.try_emplace(number, now()).first->second > long_running)
    keep(file);
}

void Collector::take(const spool::LaunchFile& file) {
  const uint64_t number = file.launch().number;
  if (jobs.contains(number)) writer_.remove(jobs.extract(number).mapped());
  if (file.marks().fate != spool::LaunchFile::refused) {
    never_started += has_started(file) ? 0U : 1U;
    if (has_started(file)) choose(file);
  }
  std::filesystem::remove(path_of(number, spool::launch_ending));
  ledger_.spooled_bytes -= spool::bytes_of(file.launch());
}

void Collector::replace_zeros(const spool::LaunchFile& file, Kernel& kernel) {
  constexpr int most_of_a_kernel = 8;
  if (ledger_.watch != spool::Watch::first_of_each && has_finished(file) &&
      std::ranges::any_of(file.launch().memories, &spool::Memory::is_unwritten) &&
      ++kernel.with_new_outputs <= most_of_a_kernel)
    if_it_can_be_tried([&] { trials_.replace_zeros(file); });
}

void Collector::choose(const spool::LaunchFile& file) {
  const spool::Launch& launch = file.launch();
  Kernel& kernel = kernels_[launch.kernel_key];
  replace_zeros(file, kernel);
  if (ledger_.watch != spool::Watch::within_budget || !has_finished(file) || !launch.obstacle.empty())
    return keep(file);
  const LaunchChoice::Kind kind = kernel.choice.kind_of(traits_of(file));
  const auto replace_latest = [&](std::optional<uint64_t> number) {
    const std::optional<uint64_t> earlier = std::exchange(kernel.latest, number);
    if (earlier && std::ranges::count(kernel.to_trace, *earlier) == 0) release(*earlier);
  };
  if (kind == LaunchChoice::Kind::novel) {
    replace_latest(std::nullopt);
    return keep(file);
  }
  ++(kind == LaunchChoice::Kind::idle ? idle : alike);
  if (kind == LaunchChoice::Kind::idle && !kernel.first_idle && hold(file)) kernel.first_idle = launch.number;
  if (kind != LaunchChoice::Kind::alike || !hold(file)) return;
  replace_latest(launch.number);
  kernel.cost_of_tracing += cost_of_a_trace + spool::bytes_of(launch);
  if (kernel.cost_of_tracing <= budget_for_tracing) kernel.to_trace.push_back(launch.number);
}

bool Collector::hold(const spool::LaunchFile& file) {
  const uint64_t number = file.launch().number;
  const uint64_t bytes = spool::bytes_of(file.launch());
  if (held_bytes_ + bytes > ledger_.most_bytes) return false;
  std::filesystem::rename(path_of(number, spool::launch_ending), path_of(number, held_ending));
  held_bytes_ += held_[number] = bytes;
  return true;
}

void Collector::release(uint64_t number) {
  std::filesystem::remove(path_of(number, held_ending));
  held_bytes_ -= held_.extract(number).mapped();
}

void Collector::keep(const spool::LaunchFile& file) {
  const uint64_t number = file.launch().number;
  std::string cause;
  try {
    // One that has not finished may be what the user is after.
    if (has_finished(file) && (!cause_of_end.empty() || runner_.is_stopped())) throw Interrupted{};
    CapturedJob job = writer_.write(file);
    const bool is_said = job.state == CapturedJob::State::refused && ledger_.watch != spool::Watch::all &&
                         !kernels_[job.kernel_key].refusals.insert(job.reason).second;
    if (is_said) writer_.remove(job);
    if (!is_said) jobs[number] = std::move(job);
    alike += is_said ? 1U : 0U;
    return;
  } catch (const CaptureStore::Full&) {
    cause = fmt::format("it would pass the limit of {}, which --capture-limit sets", bytes_text(ledger_.most_bytes));
  } catch (const Interrupted&) {
    cause = "clrun was interrupted";
  } catch (const std::exception& error) {
    cause = error.what();
  }
  ++ledger_.too_late;
  if (cause_of_end.empty()) std::tie(cause_of_end, ended_at) = std::tie(cause, number);
  ledger_.end(spool::Ledger::clrun_has_ended_it, number);
}

void Collector::keep_what_reaches_more(uint64_t key, const Kernel& kernel) {
  std::vector<uint8_t> reached;
  const auto is_all = [&] { return !reached.empty() && std::ranges::count(reached, 0) == 0; };
  for (const auto& [number, job] : jobs) {
    if (job.kernel_key != key || job.state != CapturedJob::State::whole || is_all()) continue;
    add_reach(reached, trials_.reach_of(job.name, job.device));
    if (reached.empty()) return;
  }
  for (const uint64_t number : kernel.to_trace) {
    if (reached.empty() || is_all()) return;
    const spool::LaunchFile file(path_of(number, held_ending));
    if (jobs.contains(number) || !add_reach(reached, trials_.reach_of(file))) continue;
    --alike;
    keep(file);
  }
}

void Collector::keep_held(uint64_t key, const Kernel& kernel) {
  if (kernel.latest) {
    --alike;
    keep(spool::LaunchFile(path_of(*kernel.latest, held_ending)));
  }
  const auto is_its = [&](const auto& each) { return each.second.kernel_key == key; };
  if (kernel.first_idle && std::ranges::none_of(jobs, is_its)) {
    --idle;
    keep(spool::LaunchFile(path_of(*kernel.first_idle, held_ending)));
  }
  if (!cause_of_end.empty() ||
      std::ranges::all_of(kernel.to_trace, [&](uint64_t number) { return jobs.contains(number); }))
    return;
  if_it_can_be_tried([&] { keep_what_reaches_more(key, kernel); });
}

}  // namespace clrun
