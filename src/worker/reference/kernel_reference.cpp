#include "worker/reference/kernel_reference.hpp"

#include "worker/launch/execution.hpp"

namespace clrun {

std::string KernelReference::prepare(const ReferenceInput& input) {
  other_.take_untuned(own_, input.buffers);
  // With results from an earlier case it builds nothing, and would not learn that a header differs.
  for (const std::string& file : other_.revision ? input.launcher.builder.files : Strings())
    other_.revision->copy_of(file);
  CaseOptions options = other_.options;
  options.seed = own_.fill.seed;
  options.set.clear();
  for (const Param& param : other_.job.job.params)
    options.set.push_back(
        {param.name, param.is_text() ? param.value.text : other_.job.params.find(param.name)->value.text()});
  return words_for(options);
}

ReferenceOutputs KernelReference::answer(const ReferenceInput& input) {
  const Widening* widening = input.setup.widening;
  Setup other = widening != nullptr ? setup().in_double(*widening, input.setup.session) : setup();
  other.fill.perturbation = widening != nullptr ? input.setup.fill.perturbation : input.perturbation;
  Execution execution(other, PoisonLedger(input.marker));
  const auto note_files = [&] {
    files = files_named_by(other.job);
    append(files, execution.launcher.builder.files);
    own_.session.memory_damaged |= other.session.memory_damaged;
  };
  try {
    execution.replay(other.params, true);
  } catch (...) {
    note_files();
    throw;
  }
  note_files();
  if (input.perturbation == nullptr && widening == nullptr) digest_of_code = execution.launcher.digest_of_kernels;
  return results_in(execution.buffers);
}

ReferenceOutputs results_in(Buffers& buffers) {
  ReferenceOutputs answers;
  for (Buffer& buffer : buffers.all()) {
    // A set or a swap changes a buffer too.
    const bool was_replaced = buffer.allocation->initial() != buffer.first_put;
    if (!was_replaced && !has_changed(buffers, buffer)) continue;
    const ContentsPtr contents = buffers.current(buffer);
    answers.push_back({buffer.name, copy_of(*contents), contents->poison ? buffer.allocation->poison() : std::nullopt});
  }
  return answers;
}

}  // namespace clrun
