#include "worker/head_start.hpp"

#include <algorithm>

#include "source/text/code_digest.hpp"

namespace clrun {

HeadStart::HeadStart(const Setup& setup, const Request& request, Sanitizer& sanitizer) : setup_(setup) {
  // A search keeps the cores busy with other variants.
  if (request.origin.search_id != 0) return;
  try {
    start(setup.job.steps, sanitizer);
  } catch (const Error&) {
    may_fail_ = true;
  }
}

void HeadStart::start(const Steps& steps, Sanitizer& sanitizer) {
  constexpr size_t most_launches = 8;
  for (const Step& step : steps) {
    if (step.condition || may_fail_) continue;
    if (const auto* loop = std::get_if<step::For>(&step.action)) {
      for (const Syntax& range : loop->ranges.children) variables_.push_back(range.text);
      start(loop->steps, sanitizer);
    }
    if (const auto* group = std::get_if<step::Group>(&step.action)) start(group->steps, sanitizer);
    if (const auto* launch = std::get_if<step::Launch>(&step.action); launch != nullptr && ++launches_ <= most_launches)
      start(*launch, sanitizer);
  }
}

void HeadStart::start(const step::Launch& launch, Sanitizer& sanitizer) {
  const auto is_of_a_loop = [&](const Define& define) {
    return define.expression &&
           std::ranges::any_of(variables_, [&](const std::string& name) { return mentions(*define.expression, name); });
  };
  if (std::ranges::any_of(launch.program.defines, is_of_a_loop)) return;
  const std::shared_ptr<UserProgram> program = setup_.builder().start(launch.program, setup_.params);
  if (!program) return;
  has_to_wait_ |= program->is_compiling();
  const std::string kernel = launch.kernel.empty() ? only_kernel_in(program->source()) : launch.kernel;
  if (kernel.empty()) return;
  has_to_wait_ |= sanitizer.prepare(*program, kernel);
  may_fail_ |= program->seems_faulty();

  for (const Argument& argument : launch.arguments) {
    if (const auto* buffer = std::get_if<arg::Buffer>(&argument.what)) add_once(buffers_, buffer->name);
  }
  const auto names = has_to_wait_ && !launch.by_position ? names_in_function(program->source(), kernel) : std::nullopt;
  for (const BufferSpec& buffer : setup_.job.buffers) {
    if (names && names->contains(buffer.name)) add_once(buffers_, buffer.name);
  }
}

void HeadStart::use_wait(CheckedRun& run) const {
  if (!has_to_wait_ || may_fail_) return;
  setup_.lock.before_using_device();
  for (Buffer& buffer : run.execution.buffers.all()) {
    // How an image is allocated depends on the kernel's parameter.
    if (contains(buffers_, buffer.name) && !buffer.is_image() && buffer.owner == nullptr)
      run.execution.buffers.upload(buffer);
  }
  // A GPU computes a reference in less time than it loses by doing so beside a build.
  if (!setup_.session.device.info().is_cpu()) return;
  for (const Check& check : setup_.job.checks) run.written.prepare(check, run.execution.scope());
}

}  // namespace clrun
