#include "worker/reference/twin.hpp"

#include "worker/device/oclgrind_log.hpp"

namespace clrun {

Twin::Twin(std::string words, Location where, const Context& own, Session& session, Request request, JobCase twin,
           std::optional<JobCase> untuned)
    : Oracle(std::move(words), std::move(where)),
      own_(own),
      session_(session),
      request_(std::move(request)),
      twin_(std::move(twin)),
      untuned_(std::move(untuned)) {
  RunSettings& settings = request_.settings;
  request_.running_timeout = 0;
  request_.planting = {};
  settings.validate = settings.pictures = settings.bench.enabled = false;
  settings.searching = true;
  if (settings.search_id != 0) settings.local.clear();
}

Context Twin::context(const Nudge* nudge) const {
  return {request_,  twin_.job,      twin_.params, session_, own_.timeline,
          own_.lock, own_.reference, nullptr,      nudge,    own_.integers};
}

std::string Twin::prepare(const Inquiry& inquiry) {
  if (untuned_) {
    std::swap(twin_, *untuned_);
    PoisonLedger ledger;
    const Context untuned = context();
    Execution execution(untuned, ledger);
    if (digest_of_starts(execution.buffers) != digest_of_starts(inquiry.buffers)) std::swap(twin_, *untuned_);
    untuned_.reset();
  }
  const RunSettings& settings = request_.settings;
  return fmt::format("{} {} {} {} {} {}", session_.selector, request_.seed, settings.edges, settings.fast_math,
                     join(settings.compiler_words, " "), join(twin_.job.params, " ", [&](const Param& param) {
                       return param.is_text() ? param.value.text : twin_.params.find(param.name)->value.text();
                     }));
}

Answers Twin::answer(const Inquiry& inquiry) {
  const UnheardFindings unheard(request_.settings.sanitize);
  const Context twin = context(inquiry.nudge);
  PoisonLedger ledger(inquiry.marker);
  Execution execution(twin, ledger);
  const auto note_files = [&] {
    files = files_named_by(twin_.job);
    append(files, execution.launcher.builder.files);
    own_.session.memory_damaged |= session_.memory_damaged;
  };
  try {
    execution.replay(twin_.params, true);
  } catch (...) {
    note_files();
    throw;
  }
  note_files();
  if (inquiry.nudge == nullptr) digest_of_code = execution.launcher.digest_of_kernels;

  Answers answers;
  for (Buffer& buffer : execution.buffers.all()) {
    // A set or a swap changes a buffer too.
    const bool was_replaced = buffer.allocation->initial() != buffer.first_put;
    if (!was_replaced && !has_changed(execution.buffers, buffer)) continue;
    const ContentsPtr contents = execution.buffers.current(buffer);
    answers.push_back({buffer.name, copy_of(*contents), contents->poison ? buffer.allocation->poison() : std::nullopt});
  }
  return answers;
}

bool Twin::passes_checks() const {
  const Timeline::Aside aside(own_.timeline, name);
  const UnheardFindings unheard(request_.settings.sanitize);
  const Context twin = context();
  return attempt_until_sure(twin)->passed;
}

}  // namespace clrun
