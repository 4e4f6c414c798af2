#include "worker/checks/gaps.hpp"

#include "check/compare/inspect.hpp"

namespace clrun {
namespace {

Finding gap_in(const Buffer& buffer, const std::string& text) {
  return Error(Status::inconclusive, buffer.spec->location.place(), text).findings()[0];
}

}  // namespace

std::optional<Finding> unchecked_buffer(const CheckPlan& plan, Buffers& buffers, const DataFlow& flow, Buffer& buffer) {
  const Allocation& allocation = *buffer.allocation;
  if (allocation.state() != Allocation::State::written || flow.is_read(buffer)) return std::nullopt;
  const bool is_output = !allocation.initial() || buffer.spec->placement.access == Access::write;
  if (!is_output && !first_change(*allocation.initial(), *buffers.current(buffer))) return std::nullopt;
  return gap_in(
      buffer,
      fmt::format(
          "{} is an unchecked buffer: {}, and no check reads it\n    {}add a check of it, or give it \"scratch\": true",
          buffer.name, is_output ? "a kernel is to write it" : "a kernel changes it",
          plan.reference != nullptr ? "have the reference give it, " : ""));
}

std::optional<Finding> partly_checked_buffer(const CheckPlan& plan, Buffers& buffers, const DataFlow& flow,
                                             Buffer& buffer, const Bitmap& coverage) {
  Contents& after = *buffers.current(buffer);
  Contents* initial = buffer.allocation->initial().get();
  std::optional<std::string> gap = unchecked_part(coverage, after, initial);
  if (gap && !plan.covers_all)
    gap = flow.is_used_up(buffer) ? std::nullopt : unchecked_change(coverage, after, initial);
  if (!gap) return std::nullopt;
  return gap_in(
      buffer,
      fmt::format("the checks read only part of {}: {}\n    check the rest, or add \"partial\": true to the check",
                  buffer.name, *gap));
}

}  // namespace clrun
