#include "capture/capture.hpp"

#include <algorithm>
#include <filesystem>

#include "capture/capture_folder.hpp"
#include "capture/collector.hpp"
#include "capture/loader.hpp"
#include "core/base/environment.hpp"
#include "core/base/files.hpp"
#include "core/base/scratch.hpp"
#include "core/platform/pages.hpp"

namespace clrun {
namespace {

std::string layer_path() {
  std::string path = real_path(helper_path("libclrun-capture.so"));
  if (!is_file(path)) refuse("libclrun-capture.so is not installed beside {}", own_path());
  if (path.find(':') != std::string::npos) refuse("OPENCL_LAYERS cannot name {}, since that has a colon", path);
  return path;
}

Strings variables_for(const std::string& ledger_path) {
  const std::string layer = layer_path();
  Strings layers;
  const std::string present = environment("OPENCL_LAYERS");
  for (const std::string_view other : split(present, ':')) {
    if (!other.empty() && other != layer) layers.emplace_back(other);
  }
  layers.push_back(layer);
  Strings variables{"OPENCL_LAYERS=" + join(layers, ":"), fmt::format("{}={}", spool::ledger_variable, ledger_path)};
  // OpenCV, PyOpenCL and tinygrad would build from the binaries of an earlier run.
  append(variables, unless_set({"OPENCV_OPENCL_CACHE_ENABLE=0", "PYOPENCL_NO_CACHE=1", "CACHELEVEL=0"}));
  return variables;
}

void fill_in(spool::Ledger& ledger, const CaptureSettings& settings, const std::string& spool_folder) {
  const auto put = [](std::string_view text, auto& room) {
    if (text.size() >= room.size()) refuse("{:.40}... is too long for --capture", text);
    text.copy(room.data(), text.size());
  };
  ledger.format = spool::Ledger::current_format;
  put(spool_folder, ledger.folder);
  put(join(settings.filters, "\n", [](const std::string& filter) { return fmt::format("*{}*", filter); }),
      ledger.patterns);
  std::tie(ledger.first_wanted, ledger.end_of_wanted) = settings.launches.value_or(std::pair(0, UINT64_MAX));
  ledger.watch = settings.launches              ? spool::Watch::all
                 : settings.is_for_kernels_only ? spool::Watch::first_of_each
                                                : spool::Watch::within_budget;
  ledger.most_bytes = settings.most_bytes;
}

CapturedKernel kernel_of(const spool::KernelTally& tally) {
  CapturedKernel kernel{
      std::string(as_written(tally.name.data())), tally.launches, std::nullopt, false, tally.unseen_last, {}};
  const spool::Times& sample = tally.later.launches > 0 ? tally.later : tally.early;
  if (sample.launches == 0) return kernel;
  const auto others = static_cast<double>(kernel.launches - tally.early.launches);
  const double each = static_cast<double>(sample.nanoseconds) / static_cast<double>(sample.launches);
  kernel.seconds = 1e-9 * (static_cast<double>(tally.early.nanoseconds) + others * each);
  kernel.is_estimated = others > 0;
  return kernel;
}

std::vector<CapturedKernel> kernels_in(const spool::Ledger& ledger, const std::map<uint64_t, CapturedJob>& jobs) {
  std::vector<const spool::KernelTally*> tallies;
  for (const spool::KernelTally& tally : ledger.kernels) {
    if (tally.launches > 0) tallies.push_back(&tally);
  }
  std::ranges::sort(tallies, {}, [](const spool::KernelTally* tally) { return tally->first_launch.load(); });
  std::vector<CapturedKernel> kernels;
  std::map<uint64_t, size_t> places;
  for (const spool::KernelTally* tally : tallies) {
    places[tally->key] = kernels.size();
    kernels.push_back(kernel_of(*tally));
  }
  kernels.push_back(kernel_of(ledger.other_kernels));
  kernels.back().name = "others";
  for (const auto& [number, job] : jobs)
    kernels[places.contains(job.kernel_key) ? places.at(job.kernel_key) : tallies.size()].jobs.push_back(job);
  if (kernels.back().launches == 0) kernels.pop_back();
  return kernels;
}

/// Jobs run in the order of their names.
void widen_numbers(std::map<uint64_t, CapturedJob>& jobs, const CaptureStore& store) {
  for (auto& [number, job] : jobs) {
    const std::string wider = std::string(jobs.rbegin()->second.name.find('_') - job.name.find('_'), '0') + job.name;
    std::filesystem::rename(store.path_of(job.name), store.path_of(wider));
    job.name = wider;
  }
}

}  // namespace

std::vector<CapturedJob> Capture::jobs() const {
  std::vector<CapturedJob> all;
  for (const CapturedKernel& kernel : kernels) std::ranges::copy(kernel.jobs, std::back_inserter(all));
  std::ranges::sort(all, {}, &CapturedJob::name);
  return all;
}

Capture capture(const CaptureSettings& settings, Runner& runner, std::optional<ForegroundProcess>& process,
                void (*on_signal)(), void (*on_end)()) {
  const CaptureFolder folder(settings.folder);
  CaptureStore store(folder.path(), settings.most_bytes);
  const Descriptor ledger_file = memory_file();
  const std::shared_ptr<std::byte> pages = map_shared(ledger_file, sizeof(spool::Ledger));
  spool::Ledger& ledger = *reinterpret_cast<spool::Ledger*>(pages.get());
  fill_in(ledger, settings, folder.spool());

  ProgramStore programs(ledger, settings.uses_cache);
  Describer describer(runner, store.path_of("job.json"));
  JobWriter writer(programs, describer, store, settings, local_disk().facts_of(folder.spool()).changed);
  Trials trials(programs, describer, store, runner, settings.uses_cache);
  Collector collector(ledger, writer, trials, runner);
  // The capture's own path may have a colon.
  const ScratchFolder scratch;
  const LoaderChoice loader = choose_loader(settings.command.at(0), scratch.make());
  Strings variables = variables_for(path_for_others(ledger_file));
  append(variables, loader.variables);
  process.emplace(settings.command, variables, on_signal, !settings.earlier_folder.empty());
  std::optional<Ending> ending;
  while (!(ending = process->ending())) {
    if (!collector.take_finished()) std::this_thread::sleep_for(std::chrono::milliseconds(5));
  }
  if (ledger.launches > 0) on_end();
  collector.take_the_rest();
  if (settings.launches) widen_numbers(collector.jobs, store);

  return {.ending = *ending,
          .was_interrupted = ForegroundProcess::was_interrupted(),
          .processes = ledger.processes,
          .launches = ledger.launches,
          .kernels = kernels_in(ledger, collector.jobs),
          .bytes = store.bytes(),
          .unwanted = ledger.unwanted,
          .unwatched = ledger.unwatched,
          .alike = collector.alike,
          .idle = collector.idle,
          .never_started = collector.never_started,
          .too_late = ledger.too_late,
          .cause_of_end = collector.cause_of_end,
          .ended_at = collector.ended_at,
          .layerless_loader = loader.obstacle};
}

}  // namespace clrun
