#include "worker/launch/launcher.hpp"

#include <algorithm>

#include "core/base/hash.hpp"
#include "worker/build/mutant_switch.hpp"
#include "worker/build/resources.hpp"
#include "worker/launch/argument_order.hpp"
#include "worker/launch/crash_note.hpp"
#include "worker/launch/part_guards.hpp"
#include "worker/launch/ranges.hpp"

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

std::string loop_variables_text(const Context& context, const Scope& scope) {
  return join(std::span(scope.constants.items()).subspan(context.params.size()), ", ",
              [](const Constant& variable) { return variable.name + " = " + variable.value.text(); });
}

const LaunchResult& Launcher::launch(const step::Launch& launch, const Scope& scope, bool inspect_guards) {
  const DeviceInfo& device = context_.session.device.info();
  const std::shared_ptr<UserProgram> program = builder.build(launch.program, scope.constants);
  const Signature& signature = choose_kernel(launch, *program);
  context_.timeline.begin(Work::build, signature.name);
  latest_kernel = signature.name;
  Kernel kernel = program->kernel(signature.name);
  latest_arguments = arguments_in_order(launch, signature, scope);
  const auto [taken, digest_of_arguments] =
      bind_arguments({context_.job, launch, signature, *program, device, context_.perturbation}, latest_arguments,
                     kernel, buffers_, scope);
  const NdRange range = range_for(launch, scope, kernel, device, context_.request.settings.local);

  if (context_.job.reference && std::holds_alternative<reference::Kernels>(context_.job.reference->form))
    digest_of_kernels =
        mix(mix(digest_of_kernels, signature.name), mix(program->digest_of_code(signature.name), digest_of_arguments));

  context_.lock.before_using_device();
  if (follows_flow) flow.before_launch(launch, *program, signature, taken);
  buffers_.forget_reads();
  std::vector<HostRegion> regions;
  const bool exchanges = device.is_oclgrind() && program->source().mentions("_xchg");
  for (const TakenBuffer& argument : taken) {
    argument.buffer->allocation->placement.is_written_unseen |= exchanges;
    const Memory& memory = hand_over(argument, kernel);
    if (suspicion.empty()) suspicion = argument.suspicion;
    if (!memory.host_bytes().empty())
      regions.push_back({argument.buffer->name, memory.host_bytes(), argument.buffer->layout().type().size()});
  }

  std::optional<PartGuards> part_guards;
  if (inspect_guards && context_.request.settings.guards) part_guards.emplace(taken);
  context_.timeline.begin(Work::launch, signature.name);
  const CrashNote note(context_.timeline.activity().fault, std::move(regions));
  const double running_timeout = context_.request.running_timeout;
  const auto on_start = [&] { context_.timeline.activity().begin(Work::launch, signature.name, running_timeout); };
  const MutantEdits& mutant_edits = context_.request.mutant_edits;
  const NdRange given = mutant_edits.is_switched ? with_choice(range, mutant_edits.choice) : range;
  const double seconds = running_timeout > 0 ? kernel.launch(given, on_start) : kernel.launch(given);
  if (running_timeout > 0) context_.timeline.begin(Work::launch, signature.name);
  const size_t number = entries_.try_emplace(&launch, launches.size()).first->second;
  LaunchResult& entry = number < launches.size() ? launches[number] : launches.emplace_back();
  entry = {signature.name, range.global, range.local, entry.count + 1, entry.seconds + seconds, {}, entry.resources};
  if (entry.count == 1 && context_.request.settings.bench.enabled)
    entry.resources = resources_of(kernel, signature.name, program->built().log());
  if (!inspect_guards) return entry;
  std::optional<std::string> stray = overrun_among(taken);
  if (!stray && part_guards) stray = part_guards->stray_write();
  if (!stray && follows_flow) flow.after_launch();
  if (!stray) return entry;
  const std::string variables = loop_variables_text(context_, scope);
  launch.kernel_location.raise(Status::failed, "launch {} of {}{} {}", entry.count, entry.kernel,
                               variables.empty() ? "" : fmt::format(" ({})", variables), *stray);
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
    context_.session.memory_damaged = true;
    return fmt::format("{}\n    {}", overrun_text(*argument.buffer, *overrun),
                       overrun->first < 0 ? "look for an index that can go below 0"
                       : !argument.suspicion.empty()
                           ? argument.suspicion
                           : "look for a missing bounds test, or an index that is off by one");
  }
  return std::nullopt;
}

}  // namespace clrun
