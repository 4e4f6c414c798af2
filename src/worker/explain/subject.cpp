#include "worker/explain/subject.hpp"

#include <algorithm>

#include "job/cases.hpp"
#include "worker/fill/print.hpp"

namespace clrun {

Subjects::Subjects(const Setup& setup, const Strings& targets) : setup_(setup) {
  for (const std::string& text : targets) {
    Subject subject{parse_explain_target(text), std::nullopt};
    if (!subject.target.slice.ranges.empty() && !setup.job.buffers.contains(subject.target.slice.name))
      subject.refusal = "";
    all.push_back(std::move(subject));
  }
}

Box Subjects::box_for(const Subject& subject, const Layout& layout) const {
  Slice slice = subject.target.slice;
  if (slice.ranges.empty())
    slice = parse_slice(first_wrong_.contains(slice.name) ? first_wrong_.at(slice.name) : slice.name + "[0]");
  Box box = box_of(slice, layout, scope_of(setup_.job, setup_.params));
  if (box.count() > 1) refuse("it takes one element, and {} has {}", slice.text, box.count());
  return box;
}

void Subjects::note_check(const Check& check, const Scope& scope, const MathRules& math, const CheckResult& result,
                          bool follows_launches) {
  // What holds among the steps may no longer be so at the end.
  if (follows_launches && result.passed) return;
  for (const Subject& subject : all) {
    const std::string& name = subject.target.slice.name;
    if (!contains(result.subjects, name) || !subject.target.launch.empty() || failed_.contains(&subject)) continue;
    if (result.first_wrong().starts_with(name + "[")) first_wrong_.try_emplace(name, result.first_wrong());
    std::optional<ReferenceReads> reads;
    try {
      const Box box = box_for(subject, scope.contents(name, Moment::shape)->layout);
      reads = reference_reads(check, scope, math, name, box.index_of(0), box.leaves);
    } catch (const Error&) {
      // This is within the judged run. What is wrong with the subject is said after it.
    }
    if (!reads) continue;
    reads->follows_launches = follows_launches;
    references_[&subject] = std::move(*reads);
    if (!result.passed) failed_.insert(&subject);
  }
}

void Subjects::note_results(Buffers& buffers, bool has_run) {
  for (const Buffer& buffer : buffers.all()) layouts.emplace(buffer.name, buffer.layout());
  for (Subject& subject : all) {
    try {
      if (setup_.job.buffers.contains(subject.target.slice.name)) note_result(subject, buffers, has_run);
    } catch (const Error& error) {
      subject.refusal = error.what();
    }
  }
}

void Subjects::note_result(Subject& subject, Buffers& buffers, bool has_run) {
  Buffer& buffer = buffers[subject.target.slice.name];
  const Layout& layout = buffer.layout();
  const std::vector<Leaf>& leaves = layout.type().leaves();
  const Box box = box_for(subject, layout);
  const size_t index = box.index_of(0);
  const auto byte_at = [&](size_t offset) { return static_cast<int64_t>(index * layout.type().size() + offset); };
  const Leaf& last = leaves[box.leaves.back()];
  const Allocation& allocation = *buffer.holder().allocation;
  const ContentsPtr contents = buffers.current(buffer);
  subject.element = {
      .name = buffer.name + layout.subscript(index) + (box.leaves.size() == 1 ? last.path : subject.target.slice.path),
      .layout = layout,
      .spot = {allocation.number, byte_at(leaves[box.leaves[0]].offset), byte_at(last.offset + info(last.scalar).size)},
      .value = element_text(*contents, index, box.leaves),
      .has_run = has_run,
      .is_unwritten =
          std::ranges::all_of(box.leaves, [&](size_t leaf) { return is_unwritten(*contents, index, leaf); }),
      .is_from_host = allocation.state() != Allocation::State::written,
      .is_in_image = buffer.is_image(),
      .reference = references_.contains(&subject) ? std::optional(references_[&subject]) : std::nullopt};
}

}  // namespace clrun
