#include "worker/reference/kernel_reference.hpp"

#include "worker/device/oclgrind_log.hpp"

namespace clrun {

KernelReference::KernelReference(std::string words, Location where, const Context& own, Session& session,
                                 Request request, JobCase other, std::optional<JobCase> untuned)
    : ExternalReference(std::move(words), std::move(where)),
      own_(own),
      session_(session),
      request_(std::move(request)),
      other_(std::move(other)),
      untuned_(std::move(untuned)) {
  RunSettings& settings = request_.settings;
  request_.running_timeout = 0;
  request_.mutant_edits = {};
  settings.validate = settings.pictures = settings.bench.enabled = false;
  settings.searching = true;
  if (settings.search_id != 0) settings.local.clear();
}

Context KernelReference::context(const Perturbation* perturbation) const {
  return {request_,  other_.job,     other_.params, session_,     own_.timeline,
          own_.lock, own_.reference, nullptr,       perturbation, own_.integers};
}

std::string KernelReference::prepare(const ReferenceInput& input) {
  if (untuned_) {
    std::swap(other_, *untuned_);
    PoisonLedger ledger;
    const Context untuned = context();
    Execution execution(untuned, ledger);
    if (digest_of_starts(execution.buffers) != digest_of_starts(input.buffers)) std::swap(other_, *untuned_);
    untuned_.reset();
  }
  const RunSettings& settings = request_.settings;
  return fmt::format("{} {} {} {} {} {}", session_.selector, request_.seed, settings.edges, settings.fast_math,
                     join(settings.compiler_words, " "), join(other_.job.params, " ", [&](const Param& param) {
                       return param.is_text() ? param.value.text : other_.params.find(param.name)->value.text();
                     }));
}

ReferenceOutputs KernelReference::answer(const ReferenceInput& input) {
  const UnheardFindings unheard(request_.settings.sanitize);
  const Context other = context(input.perturbation);
  PoisonLedger ledger(input.marker);
  Execution execution(other, ledger);
  const auto note_files = [&] {
    files = files_named_by(other_.job);
    append(files, execution.launcher.builder.files);
    own_.session.memory_damaged |= session_.memory_damaged;
  };
  try {
    execution.replay(other_.params, true);
  } catch (...) {
    note_files();
    throw;
  }
  note_files();
  if (input.perturbation == nullptr) digest_of_code = execution.launcher.digest_of_kernels;

  ReferenceOutputs answers;
  for (Buffer& buffer : execution.buffers.all()) {
    // A set or a swap changes a buffer too.
    const bool was_replaced = buffer.allocation->initial() != buffer.first_put;
    if (!was_replaced && !has_changed(execution.buffers, buffer)) continue;
    const ContentsPtr contents = execution.buffers.current(buffer);
    answers.push_back({buffer.name, copy_of(*contents), contents->poison ? buffer.allocation->poison() : std::nullopt});
  }
  return answers;
}

bool KernelReference::passes_checks() const {
  const Timeline::Aside aside(own_.timeline, name);
  const UnheardFindings unheard(request_.settings.sanitize);
  const Context other = context();
  return run_until_sure(other)->passed;
}

}  // namespace clrun
