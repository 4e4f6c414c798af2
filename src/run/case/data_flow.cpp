#include "run/case/data_flow.hpp"

#include <algorithm>

#include "check/inspect.hpp"

namespace clrun {

bool mentions(const Syntax& syntax, const std::string& name) {
  return syntax.is(Syntax::Kind::name, name) || syntax.is(Syntax::Kind::member, name) ||
         std::ranges::any_of(syntax.children, [&](const Syntax& child) { return mentions(child, name); });
}

DataFlow::DataFlow(const Job& job, Buffers& buffers) : buffers_(buffers) {
  for (const Check& check : job.checks) {
    const bool assigns = check.that.kind == Syntax::Kind::assignment && check.that[0].kind == Syntax::Kind::subscript;
    if (assigns) checked_at_end_.push_back(check.that[0][0].text);
  }
  // What a swapped buffer holds may end under the other name.
  for_each_step(job.steps, [&](const Step& step) {
    if (const auto* swap = std::get_if<step::Swap>(&step.action)) {
      std::erase(checked_at_end_, swap->first);
      std::erase(checked_at_end_, swap->second);
    }
  });
}

const DataFlow::Use* DataFlow::writer_of(const Buffer& buffer) const {
  const Allocation* allocation = (buffer.owner != nullptr ? *buffer.owner : buffer).allocation;
  const auto found = writers_.find(allocation);
  return found != writers_.end() && allocation->state() == Allocation::State::written ? &found->second : nullptr;
}

void DataFlow::before_launch(const step::Launch& launch, const std::string& kernel,
                             const std::vector<TakenBuffer>& taken) {
  taken_.clear();
  for (const TakenBuffer& argument : taken) {
    Buffer& buffer = *argument.buffer;
    Taken& each = taken_.emplace_back(Taken{&buffer, {&launch, kernel, argument.index}, argument.writes, std::nullopt});
    const Use* writer = writer_of(buffer);
    if (writer == nullptr) {
      writers_.erase(buffer.allocation);
      continue;
    }
    // Many kernels take their inputs without const. One that merely writes the same again does not read them.
    const bool may_only_read = writer->kernel != kernel || writer->parameter != argument.index;
    if (!each.writes || !may_only_read || contains(checked_at_end_, buffer.name)) continue;
    if (const auto known = only_reads_.find(each.use); known != only_reads_.end()) {
      each.writes = !known->second;
    } else {
      each.digest = digest_of_values(*buffers_.current(buffer));
    }
  }
}

void DataFlow::after_launch() {
  for (Taken& each : taken_) {
    if (each.digest)
      each.writes = !(only_reads_[each.use] = each.digest == digest_of_values(*buffers_.current(*each.buffer)));
    const Use* writer = writer_of(*each.buffer);
    if (!each.writes && writer != nullptr) passed_on_.insert(*writer);
  }
  for (const Taken& each : taken_) {
    if (each.writes) writers_.insert_or_assign(each.buffer->allocation, each.use);
  }
}

void DataFlow::note_read(const Buffer& buffer) {
  if (const Use* writer = writer_of(buffer)) read_.insert(*writer);
}

bool DataFlow::is_read(const Buffer& buffer) const {
  const Use* writer = writer_of(buffer);
  return writer != nullptr && (read_.contains(*writer) || passed_on_.contains(*writer));
}

bool DataFlow::is_passed_on(const Buffer& buffer) const {
  const Use* writer = writer_of(buffer);
  return writer != nullptr && passed_on_.contains(*writer);
}

}  // namespace clrun
