#include "worker/inspection.hpp"

#include "worker/explain/explain.hpp"
#include "worker/profile/profiler.hpp"

namespace clrun {

void Inspection::note_launch(const ReadyLaunch& launch) {
  if (is_wanted()) history_.note(launch);
}

void Inspection::note_end(Buffers& buffers, const std::vector<LaunchResult>& launches) {
  if (subjects.all.empty()) return;
  uint64_t ended = 0;
  for (const LaunchResult& launch : launches) ended += launch.count;
  subjects.note_results(buffers, ended == history_.size());
}

void Inspection::add_to(CaseOutcome& outcome) {
  if (!is_wanted()) return;
  const auto attempt = [&](std::string_view lack, const std::function<void()>& action) {
    try {
      if (history_.size() == 0) raise(Status::skipped, "the case has launched no kernel");
      if (!request_.loss_in_trace.empty()) raise(Status::skipped, "{}", request_.loss_in_trace);
      const Timeline::Aside aside(setup_.timeline, history_.kernel_of(0), Work::trace);
      action();
    } catch (const std::exception&) {
      const Error error = as_error(std::current_exception());

      // After a fault, a GPU's context fails every call.
      setup_.session.memory_damaged |= error.status() == Status::error;
      outcome.warnings.push_back(fmt::format("{}: {}", lack, error.what()));
    }
  };
  if (!subjects.all.empty())
    attempt("nothing was explained", [&] { explain_subjects(setup_, request_, history_, subjects, outcome); });
  if (!request_.wanted.profile.empty())
    attempt("nothing was counted", [&] { profile_case(setup_, request_, history_, outcome); });
  if (request_.wanted.reach)
    attempt("nothing was counted", [&] { outcome.reached = regions_reached(setup_, request_, history_); });
}

}  // namespace clrun
