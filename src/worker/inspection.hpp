#pragma once

#include "worker/explain/subject.hpp"
#include "worker/trace/history.hpp"

namespace clrun {

/// Does --explain and --profile. They watch the judged run of a case, and then make runs of their own, so that they
/// cannot change its verdict.
class Inspection {
 public:
  Inspection(const Setup& setup, const Request& request)
      : subjects(setup, request.wanted.explain), setup_(setup), request_(request), history_(setup) {}

  void note_launch(const ReadyLaunch& launch);
  /// `launches` are those that have run to their end.
  void note_end(Buffers& buffers, const std::vector<LaunchResult>& launches);
  /// After the judged run has given its memory back.
  void add_to(CaseOutcome& outcome);

  Subjects subjects;

 private:
  [[nodiscard]] bool is_wanted() const {
    return !subjects.all.empty() || !request_.wanted.profile.empty() || request_.wanted.reach;
  }

  const Setup& setup_;
  const Request& request_;
  History history_;
};

}  // namespace clrun
