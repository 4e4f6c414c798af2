#include "worker/launch/data_flow.hpp"

#include <algorithm>
#include <utility>

#include "check/compare/inspect.hpp"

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

const DataFlow::Version* DataFlow::version_of(const Buffer& buffer) const {
  const Allocation* allocation = buffer.holder().allocation;
  const auto found = versions_.find(allocation);
  return found != versions_.end() && allocation->state() == Allocation::State::written ? &found->second : nullptr;
}

DataFlow::Version* DataFlow::version_of(const Buffer& buffer) {
  return std::as_const(*this).version_of(buffer) == nullptr ? nullptr : &versions_.at(buffer.holder().allocation);
}

void DataFlow::before_launch(const step::Launch& launch, UserProgram& program, const Signature& kernel,
                             const std::vector<TakenBuffer>& taken) {
  taken_.clear();
  for (const TakenBuffer& argument : taken) {
    if (argument.writes && before_write) before_write(*argument.buffer);
    // An input that is about to be written can no longer be inspected at the end.
    if (argument.writes && taken_as_const_.erase(argument.buffer->allocation) > 0)
      buffers_.require_undamaged(*argument.buffer);
  }
  for (const TakenBuffer& argument : taken) {
    Buffer& buffer = *argument.buffer;
    if (!argument.writes) taken_as_const_.insert(buffer.allocation);
    Version* version = version_of(buffer);
    // Kernels often share one list of parameters.
    if (version != nullptr && !program.may_use(kernel.name, kernel.parameters[argument.index].name)) continue;
    Taken& each = taken_.emplace_back(Taken{&buffer, {&launch, kernel.name, argument.index}, argument.writes});
    if (version == nullptr) {
      versions_.erase(buffer.allocation);
      continue;
    }
    // Many kernels take their inputs without const. One that merely writes the same again does not read them.
    const bool may_only_read = version->writer.kernel != kernel.name || version->writer.parameter != argument.index;
    if (!each.writes || !may_only_read || contains(checked_at_end_, buffer.name)) continue;
    if (const auto known = only_reads_.find(each.use); known != only_reads_.end()) {
      each.writes = !known->second;
      version->trusted = each.use;
    } else {
      settle(buffer);
      each.is_watched = true;
      if (!version->digest) version->digest = digest_of_values(*buffers_.current(buffer));
    }
  }
}

void DataFlow::after_launch() {
  for (Taken& each : taken_) {
    Version* version = version_of(*each.buffer);
    if (version == nullptr) continue;
    if (each.is_watched)
      each.writes = !(only_reads_[each.use] = version->digest == digest_of_values(*buffers_.current(*each.buffer)));
    if (each.writes) continue;
    readers_[version->writer].insert(each.use.launch);
    version->is_used_up = true;
  }
  for (const Taken& each : taken_) {
    if (each.writes) versions_.insert_or_assign(each.buffer->allocation, Version{each.use});
  }
}

void DataFlow::settle(Buffer& buffer) {
  Version* version = version_of(buffer);
  if (version == nullptr || !version->trusted || !version->digest) return;
  const Use use = *std::exchange(version->trusted, std::nullopt);
  if (version->digest == digest_of_values(*buffers_.current(buffer.holder()))) return;
  only_reads_[use] = false;
  *version = Version{use};
}

void DataFlow::finish() {
  for (Buffer& buffer : buffers_.all()) settle(buffer);
}

void DataFlow::note_checked(Buffer& buffer) {
  settle(buffer);
  Version* version = version_of(buffer);
  if (version == nullptr) return;
  version->is_checked = true;
  checked_launches_.insert(version->writer.launch);
}

void DataFlow::note_steering(const Buffer& buffer) {
  if (const Version* version = version_of(buffer)) steering_.insert(version->writer);
}

bool DataFlow::is_read(const Buffer& buffer) const {
  const Version* version = version_of(buffer);
  return version != nullptr && (version->is_checked || steering_.contains(version->writer) || is_intermediate(buffer));
}

bool DataFlow::is_intermediate(const Buffer& buffer) const {
  const Version* version = version_of(buffer);
  std::set<Use> followed;
  return version != nullptr && (version->is_used_up || leads_to_check(version->writer, followed));
}

bool DataFlow::leads_to_check(const Use& writer, std::set<Use>& followed) const {
  if (!readers_.contains(writer) || !followed.insert(writer).second) return false;
  return std::ranges::any_of(readers_.at(writer), [&](const step::Launch* reader) {
    return checked_launches_.contains(reader) || std::ranges::any_of(readers_, [&](const auto& next) {
             return next.first.launch == reader && leads_to_check(next.first, followed);
           });
  });
}

bool DataFlow::is_used_up(const Buffer& buffer) const {
  const Version* version = version_of(buffer);
  return version != nullptr && version->is_used_up;
}

}  // namespace clrun
