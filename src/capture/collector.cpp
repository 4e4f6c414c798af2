#include "capture/collector.hpp"

#include <cstring>
#include <filesystem>

#include "core/base/clock.hpp"
#include "core/base/interrupt.hpp"

namespace clrun {
bool Collector::take_finished() {
  bool has_taken = false;
  for (const uint64_t number : spool::numbers_in(folder_.spool(), spool::launch_ending))
    has_taken |= take(number, false);
  return has_taken;
}

void Collector::take_the_rest() {
  ledger_.end(spool::Ledger::clrun_has_ended_it, 0);
  for (const uint64_t number : spool::numbers_in(folder_.spool(), spool::launch_ending)) take(number, true);
  if (cause_of_end.empty() && ledger_.cause_of_end != spool::Ledger::clrun_has_ended_it) {
    cause_of_end = ledger_.cause_of_end == spool::Ledger::backlog
                       ? "the launches that were waiting to be stored would pass --capture-limit"
                       : std::strerror(ledger_.cause_of_end);
    ended_at = ledger_.ended_at;
  }
  widen_numbers();
}

bool Collector::take(uint64_t number, bool is_last_chance) {
  constexpr double long_running = 0.2;
  const std::string path = spool::path_in(folder_.spool(), number, spool::launch_ending);
  const spool::LaunchFile file(path);
  const spool::LaunchFile::Marks& marks = file.marks();
  const bool is_over = marks.is_filled[spool::LaunchFile::after] != 0 || marks.fate != spool::LaunchFile::usual;
  const bool has_started = marks.is_filled[spool::LaunchFile::before] != 0 ||
                           marks.fate == spool::LaunchFile::unreadable || !file.launch().obstacle.empty();
  if (!is_over && !is_last_chance) {
    if (has_started && !jobs.contains(number) &&
        now() - running_since_.try_emplace(number, now()).first->second > long_running)
      store(file);
    return false;
  }

  if (marks.fate != spool::LaunchFile::refused) {
    if (has_started) store(file);
    never_started += has_started ? 0 : 1;
    if (has_started && !jobs.contains(number)) ++ledger_.too_late;
  }
  std::filesystem::remove(path);
  ledger_.spooled_bytes -= spool::bytes_of(file.launch());
  return true;
}

void Collector::store(const spool::LaunchFile& file) {
  const uint64_t number = file.launch().number;
  // One that has not finished may be what the user is after.
  const bool has_finished = file.marks().is_filled[spool::LaunchFile::after] != 0;
  if (has_finished && !cause_of_end.empty()) return;
  std::string cause;
  try {
    if (has_finished && runner_.is_stopped()) throw Interrupted{};
    CapturedJob job = writer_.write(file);
    jobs[number] = std::move(job);
    return;
  } catch (const CaptureFolder::Full&) {
    cause = fmt::format("it would pass the limit of {}, which --capture-limit sets", bytes_text(ledger_.most_bytes));
  } catch (const Interrupted&) {
    cause = "clrun was interrupted";
  } catch (const std::exception& error) {
    cause = error.what();
  }
  if (cause_of_end.empty()) std::tie(cause_of_end, ended_at) = std::tie(cause, number);
  ledger_.end(spool::Ledger::clrun_has_ended_it, number);
}

/// Jobs run in the order of their names.
void Collector::widen_numbers() {
  for (auto& [number, job] : jobs) {
    const std::string wider = std::string(jobs.rbegin()->second.name.find('_') - job.name.find('_'), '0') + job.name;
    std::filesystem::rename(folder_.path_of(job.name), folder_.path_of(wider));
    job.name = wider;
  }
}

}  // namespace clrun
