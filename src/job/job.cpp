#include "job/job.hpp"

#include <algorithm>

#include "base/files.hpp"

namespace clrun {

bool BuildSpec::is_spirv() const {
  return std::ranges::any_of(sources, [](const Path& source) { return ending_of(source.path) == ".spv"; });
}

void for_each_step(const Steps& steps, const std::function<void(const Step&)>& visit) {
  for (const Step& step : steps) {
    visit(step);
    std::visit(
        [&](const auto& action) {
          if constexpr (requires { action.steps; }) for_each_step(action.steps, visit);
        },
        step.action);
  }
}

Strings files_named_by(const Job& job) {
  Strings files{job.file->path};
  for (const std::shared_ptr<const TextFile>& base : job.bases) files.push_back(base->path);
  const auto add_program = [&](const BuildSpec& program) {
    for (const Path& source : program.sources) files.push_back(source.path);
  };
  const auto add_data = [&](const Initialiser& initialiser) {
    if (const auto* file = std::get_if<init::File>(&initialiser.how)) files.push_back(file->path);
  };
  add_program(job.program);
  for (const BufferSpec& buffer : job.buffers) add_data(buffer.initialiser);
  for_each_step(job.steps, [&](const Step& step) {
    if (const auto* launch = std::get_if<step::Launch>(&step.action)) add_program(launch->program);
    if (const auto* set = std::get_if<step::Set>(&step.action)) add_data(set->initialiser);
  });
  return files;
}

bool uses_relaxed_math(const Job& job) {
  const auto is_relaxed = [](const BuildSpec& program) {
    const Strings options = words_of(join(program.options, " "));
    return contains(options, "-cl-fast-relaxed-math") || contains(options, "-cl-unsafe-math-optimizations");
  };
  bool relaxed = is_relaxed(job.program);
  for_each_step(job.steps, [&](const Step& step) {
    if (const auto* launch = std::get_if<step::Launch>(&step.action)) relaxed |= is_relaxed(launch->program);
  });
  return relaxed;
}

}  // namespace clrun
