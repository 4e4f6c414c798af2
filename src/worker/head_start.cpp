#include "worker/head_start.hpp"

#include "expr/evaluate.hpp"
#include "job/cases.hpp"
#include "source/text/code_digest.hpp"

namespace clrun {

namespace {

/// The launch that surely comes first, if that is known beforehand. `scope` gets the variables of its loops.
const step::Launch* first_launch(const Steps& steps, Scope& scope) {
  for (const Step& step : steps) {
    if (step.condition || std::holds_alternative<step::While>(step.action)) return nullptr;
    if (const auto* launch = std::get_if<step::Launch>(&step.action)) return launch;
    if (const auto* group = std::get_if<step::Group>(&step.action)) return first_launch(group->steps, scope);
    const auto* loop = std::get_if<step::For>(&step.action);
    if (loop == nullptr) continue;
    for (const Syntax& range : loop->ranges.children) {
      const Cell first = evaluate_as(range[0], scope, Scalar::i64).cell;
      if (first >= evaluate_as(range[1], scope, Scalar::i64).cell) return nullptr;
      scope.constants.push_back({range.text, Number::integer(first)});
    }
    return first_launch(loop->steps, scope);
  }
  return nullptr;
}

}  // namespace

HeadStart::HeadStart(const Setup& setup, const Request& request, Sanitizer& sanitizer) : setup_(setup) {
  // A search keeps the cores busy with other variants.
  if (request.origin.search_id != 0) return;
  try {
    // A later program would hold up the first launch, on a driver that builds one at a time.
    Scope scope = scope_of(setup.job, setup.params);
    if (const step::Launch* launch = first_launch(setup.job.steps, scope)) start(*launch, scope.constants, sanitizer);
  } catch (const Error&) {
    may_fail_ = true;
  }
}

void HeadStart::start(const step::Launch& launch, const Constants& constants, Sanitizer& sanitizer) {
  const std::shared_ptr<UserProgram> program = setup_.builder().start(launch.program, constants);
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
