#include "worker/launch/packings.hpp"

#include <algorithm>

#include "job/cases.hpp"
#include "worker/build/builder.hpp"
#include "worker/build/device_types.hpp"
#include "worker/launch/argument_order.hpp"

namespace clrun {
namespace {

bool has_padding(const StructSpec& spec) {
  size_t bytes = 0;
  for (const Field& field : spec.type.fields()) bytes += field.type.size();
  return bytes < spec.type.size();
}

std::optional<Type> type_passed(const Argument& argument, const Parameter& parameter, const Job& job) {
  if (const auto* buffer = std::get_if<arg::Buffer>(&argument.what))
    return buffer->cast ? std::nullopt : job.buffers.find(buffer->name)->type;
  const auto* value = std::get_if<arg::Value>(&argument.what);
  if (value == nullptr || value->cast) return std::nullopt;
  const StructSpec* namesake = job.structs.find(words_of(parameter.base_type()).back());
  return value->type || namesake == nullptr ? value->type : namesake->type;
}

}  // namespace

std::map<std::string, Packing> packings_of(const Setup& setup) {
  std::map<std::string, Packing> packings;
  if (std::ranges::none_of(setup.job.structs, has_padding)) return packings;
  Scope scope = scope_of(setup.job, setup.params);
  for (const BufferSpec& buffer : setup.job.buffers) scope.buffers.push_back(buffer.name);
  // No layout depends on the turn of a loop.
  for_each_step(setup.job.steps, [&](const Step& step) {
    const auto* loop = std::get_if<step::For>(&step.action);
    for (const Syntax& range : loop != nullptr ? loop->ranges.children : std::vector<Syntax>()) {
      if (!scope.constants.contains(range.text)) scope.constants.push_back({range.text, Number::integer(1)});
    }
  });
  Builder builder = setup.builder();
  for (const step::Launch* launch : launches_among(setup.job.steps)) {
    if (launch->program.is_compiled()) continue;
    try {
      const std::shared_ptr<UserProgram> program = builder.build(launch->program, scope.constants);
      const Signature& kernel = choose_kernel(*launch, *program);
      const std::vector<Argument> arguments = arguments_in_order(*launch, kernel, scope);
      std::vector<std::optional<Type>> types;
      for (size_t i = 0; i < arguments.size(); ++i)
        types.push_back(type_passed(arguments[i], kernel.parameters[i], setup.job));
      program->ask(questions_for(kernel, types));
      for (size_t i = 0; i < arguments.size(); ++i) {
        const std::string name = kernel.parameters[i].base_type();
        if (name.empty() || name == "void" || Type::in_opencl_c(name)) continue;
        if (types[i] && !types[i]->is_numeric()) add_packings(*program, name, *types[i], packings);
      }
    } catch (const Error&) {
      continue;
    }
  }
  return packings;
}

}  // namespace clrun
