#include "worker/launch/launcher.hpp"

#include <algorithm>

#include "core/base/hash.hpp"
#include "worker/build/mutant_switch.hpp"
#include "worker/build/resources.hpp"
#include "worker/launch/argument_order.hpp"
#include "worker/launch/crash_note.hpp"
#include "worker/launch/part_guards.hpp"
#include "worker/launch/ranges.hpp"
#include "worker/launch/within_limits.hpp"

namespace clrun {
namespace {

std::string overrun_text(const Buffer& buffer, const Overrun& overrun) {
  const Layout& layout = buffer.layout();
  const auto size = static_cast<int64_t>(layout.type().size());
  const auto element = [&](int64_t offset) {
    return fmt::format("{}[{}]", buffer.name, (offset - (offset < 0 ? size - 1 : 0)) / size);
  };
  const std::string first = element(overrun.first);
  const std::string last = element(overrun.last);
  return fmt::format("wrote {} of {}, which has {}: at {} (byte offset {})",
                     overrun.first < 0 ? "before the start" : "past the end", buffer.name,
                     counted(layout.count(), "element"), first == last ? first : first + " to " + last, overrun.first);
}

}  // namespace

std::string loop_variables_text(const Constants& params, const Scope& scope) {
  return join(std::span(scope.constants.items()).subspan(params.size()), ", ",
              [](const Constant& variable) { return variable.name + " = " + variable.value.text(); });
}

const LaunchResult& Launcher::launch(const step::Launch& launch, const Scope& scope, bool inspect_guards,
                                     bool is_last) {
  const DeviceInfo& device = setup_.session.device.info();
  const Quirks& quirks = setup_.session.device.quirks();
  const LaunchOptions& options = setup_.launch;
  std::shared_ptr<UserProgram> program = builder.build(launch.program, scope.constants);
  const Signature* chosen = &choose_kernel(launch, *program);
  if (const std::pair kernel(program, chosen->name); std::ranges::count(launched, kernel) == 0)
    launched.push_back(kernel);
  setup_.timeline.begin(Work::build, chosen->name);
  Signature of_copy;
  Kernel kernel =
      setup_.widening != nullptr ? kernel_in_double(program, of_copy = *chosen) : program->kernel(chosen->name);
  const Signature& signature = setup_.widening != nullptr ? of_copy : *chosen;
  latest_arguments = arguments_in_order(launch, signature, scope);
  const auto [taken, digest_of_arguments] = bind_arguments(
      {setup_.job, launch, signature, *program, device, quirks, setup_.fill.perturbation, setup_.widening},
      latest_arguments, kernel, buffers_, scope);
  const NdRange range = range_for(launch, scope, kernel, device, options.local, options.limits.largest_group);
  if (options.must_fit) require_within(options.limits, launch, signature, *program, quirks, kernel, taken, range);

  if (setup_.widening == nullptr && setup_.job.reference &&
      std::holds_alternative<reference::Kernels>(setup_.job.reference->form))
    digest_of_kernels =
        mix(mix(digest_of_kernels, signature.name), mix(program->digest_of_code(signature.name), digest_of_arguments));

  setup_.lock.before_using_device();
  if (follows_flow) flow.before_launch(launch, *program, signature, taken);
  buffers_.forget_reads();
  std::vector<HostRegion> regions;
  for (const TakenBuffer& argument : taken) {
    const Memory& memory = hand_over(argument, kernel);
    if (suspicion.empty()) suspicion = argument.suspicion;
    if (!memory.host_bytes().empty())
      regions.push_back({argument.buffer->name, memory.host_bytes(), argument.buffer->layout().type().size()});
  }

  const size_t number = entries_.try_emplace(&launch, launches.size()).first->second;
  const uint64_t count = number < launches.size() ? launches[number].count + 1 : 1;
  const bool is_done = watcher && watcher({*program, signature, kernel, latest_arguments, taken, range, launch, count,
                                           loop_variables_text(setup_.params, scope), is_last});

  std::optional<PartGuards> part_guards;
  if (inspect_guards && options.guards) part_guards.emplace(taken);
  // A CPU's driver compiles within a kernel's first launch.
  const bool may_compile = count == 1 && device.is_cpu();
  setup_.timeline.begin(Work::launch, signature.name);
  if (may_compile) setup_.timeline.note_compiling();
  const CrashNote note(setup_.timeline, std::move(regions));
  const bool is_limited = options.running_timeout > 0;
  const auto on_start = [&] {
    setup_.timeline.begin(Work::launch, signature.name);
    if (is_limited) setup_.timeline.allow(options.running_timeout);
  };
  const NdRange given = is_done                 ? NdRange{{0}, {}, {}}
                        : options.mutant_choice ? with_choice(range, *options.mutant_choice)
                                                : range;
  const double seconds = is_limited || may_compile ? kernel.launch(given, on_start) : kernel.launch(given);
  if (is_limited) setup_.timeline.begin(Work::launch, signature.name);
  LaunchResult& entry = number < launches.size() ? launches[number] : launches.emplace_back();
  entry = {signature.name, range.global, range.local, count, entry.seconds + seconds, {}, entry.resources};
  if (entry.count == 1 && options.tells_resources)
    entry.resources = resources_of(kernel, quirks, signature.name, program->built().log());
  if (!inspect_guards) return entry;
  std::optional<std::string> stray = overrun_among(taken);
  if (!stray && part_guards) stray = part_guards->stray_write();
  if (!stray && follows_flow) flow.after_launch();
  if (!stray) return entry;
  const std::string variables = loop_variables_text(setup_.params, scope);
  launch.kernel_location.raise(Status::failed, "launch {} of {}{} {}", entry.count, entry.kernel,
                               variables.empty() ? "" : fmt::format(" ({})", variables), *stray);
}

Kernel Launcher::kernel_in_double(std::shared_ptr<UserProgram>& program, Signature& signature) const {
  const Widening& widening = *setup_.widening;
  WidenedKernel& copy = widening.kernels.of(program, signature.name);
  program = copy.built(widening.probes(), setup_.session.builds, setup_.job, setup_.build.uses_cache);
  Kernel kernel = program->kernel(signature.name);
  signature = *find_named(program->kernels(), signature.name);
  if (!widening.probes()) return kernel;
  signature.parameters.pop_back();
  const std::array<int32_t, 4> knobs = widening.knobs_for(copy);
  kernel.set_value(signature.parameters.size(), std::as_bytes(std::span(knobs)));
  return kernel;
}

const Memory& Launcher::hand_over(const TakenBuffer& argument, Kernel& kernel) {
  Buffer& buffer = *argument.buffer;
  if (buffer.is_image()) buffer.allocation->lay_in_buffer(argument.as_image1d_buffer);
  const Memory& memory = buffers_.take(buffer, argument.writes);
  const size_t size = buffer.layout().type().size();
  argument.location.blame([&] {
    if (argument.part) {
      kernel.set_part(argument.index, memory, argument.part->first * size, argument.part->count * size);
    } else if (argument.image != nullptr) {
      kernel.set_image_in(argument.index, memory, argument.image->layout().shape(),
                          argument.image->allocation->placement);
    } else {
      kernel.set_memory(argument.index, &memory);
    }
  });
  return memory;
}

std::optional<std::string> Launcher::overrun_among(const std::vector<TakenBuffer>& taken) {
  for (const TakenBuffer& argument : taken) argument.buffer->allocation->memory().request_guards();
  for (const TakenBuffer& argument : taken) {
    const std::optional<Overrun> overrun = argument.buffer->allocation->memory().overrun();
    if (!overrun) continue;
    setup_.session.memory_damaged = true;
    return fmt::format("{}\n    {}", overrun_text(*argument.buffer, *overrun),
                       overrun->first < 0 ? "look for an index that can go below 0"
                       : !argument.suspicion.empty()
                           ? argument.suspicion
                           : "look for a missing bounds test, or an index that is off by one");
  }
  return std::nullopt;
}

}  // namespace clrun
