#include "engine/runner.hpp"

#include "core/base/interrupt.hpp"
#include "engine/fuzz/fuzz.hpp"
#include "engine/merge.hpp"
#include "engine/mutate/mutate.hpp"
#include "engine/suite.hpp"
#include "engine/tune/tune.hpp"

namespace clrun {
namespace {

void run_mode(Engine& engine, const std::vector<LoadedJob>& jobs) {
  switch (engine.options.mode) {
    case Mode::merge: return merge_reports(engine);
    case Mode::dry_run: return list_cases(engine, jobs);
    case Mode::fuzz: return run_fuzz(engine, jobs);
    case Mode::tune: return run_tune(engine, jobs);
    case Mode::mutate: return run_mutate(engine, jobs);
    case Mode::suite: return run_suite(engine, jobs);
  }
}

}  // namespace

std::vector<LoadedJob> Runner::load(const Options& options) {
  const Interruptible scope(stops_);
  return options.mode == Mode::merge ? std::vector<LoadedJob>() : load_jobs(options);
}

LoadedJob Runner::load(const std::string& path, const Options& options) {
  const Interruptible scope(stops_);
  return load_job(path, options);
}

RunEnd Runner::run(const Options& options, const std::vector<LoadedJob>& jobs, std::function<bool()> is_outdated) {
  const Interruptible scope(stops_);
  scheduler_.is_outdated = std::move(is_outdated);
  Engine engine(options, scheduler_, observer_);
  std::optional<Error> ending;
  try {
    run_mode(engine, jobs);
  } catch (const Interrupted&) {
    engine.report.interrupted = true;
  } catch (const Error& error) {
    ending = error;
  }
  scheduler_.only_kind.reset();
  scheduler_.is_outdated = nullptr;
  return {std::move(engine.report), ending};
}

std::vector<DeviceInfo> Runner::devices(const Strings& hosts) {
  const Interruptible scope(stops_);
  if (hosts.empty()) return find_devices(scheduler_, "all");
  std::vector<DeviceInfo> all;
  for (const std::string& host : hosts) {
    scheduler_.only_kind = host;
    std::ranges::move(find_devices(scheduler_, "all"), std::back_inserter(all));
  }
  scheduler_.only_kind.reset();
  return all;
}

Reply Runner::ask(const Request& request, const Queue::Watcher& on_wait) {
  const Interruptible scope(stops_);
  return scheduler_.ask(request, on_wait);
}

}  // namespace clrun
