#include "engine/mutate/survivors.hpp"

#include <numeric>

#include "report/words.hpp"

namespace clrun {
namespace {

/// The answers of the cases to one question about a place.
struct Poll {
  std::vector<size_t> yes;
  size_t no = 0;
};

struct Survivor {
  Candidate& candidate;
  Poll reached = {}, altered = {};
  bool was_sanitized = false;
};

class SurvivorAnalysis {
 public:
  SurvivorAnalysis(const std::vector<ProvenCase>& cases, Scheduler& scheduler, Queue& queue)
      : cases_(cases), scheduler_(scheduler), queue_(queue) {}

  void ask(const std::vector<size_t>& group, MutantRunner& runner) {
    std::vector<Experiment> questions;
    const auto add = [&](const SourceFault& fault, Injection::Purpose purpose, Poll& poll) {
      const auto hear = [&poll](size_t which, const Reply& reply) {
        // Only its signals can make a case so much slower.
        if (reply.outcome.output.find(MutantEdits::signal) != std::string::npos || reply.was_cut_short) {
          poll.yes.push_back(which);
        } else if (reply.outcome.status == Status::passed) {
          ++poll.no;
        }
        return true;
      };
      questions.push_back({{&fault, purpose}, [] { return true; }, hear, [] {}});
    };
    for (Survivor& suspect : suspects) {
      const SourceFault& fault = suspect.candidate.fault;
      if (!fault.expression) continue;
      add(fault, Injection::Purpose::signal_if_reached, suspect.reached);
      if (!fault.alters.empty()) add(fault, Injection::Purpose::signal_if_altered, suspect.altered);
    }
    runner.run(questions, group);
  }

  void sanitize() {
    for (Survivor& suspect : suspects) {
      std::vector<size_t> left = worth_sanitizing(suspect);
      std::erase_if(left, [&](size_t which) { return cases_[which].result.sanitized.empty(); });
      sanitize(suspect, left);
    }
    scheduler_.run(queue_);
  }

  void conclude(const Survivor& suspect) const {
    const SourceFault& fault = suspect.candidate.fault;
    Mutant& mutant = suspect.candidate.mutant;
    if (mutant.outcome != fates::survived) return;
    if (!suspect.reached.yes.empty()) mutant.reached = "yes";
    if (is_never(suspect.reached)) {
      mutant.reached = "no";
      mutant.hint = "add a case that gets there";
    } else if (fault.is_race && !suspect.was_sanitized) {
      mutant.outcome = fates::race;
    } else if (is_never(suspect.altered)) {
      mutant.hint = fault.if_never;
    } else if (!suspect.altered.yes.empty()) {
      mutant.hint = fault.if_sometimes;
    }
  }

  std::deque<Survivor> suspects;

 private:
  [[nodiscard]] bool is_never(const Poll& poll) const { return poll.no == cases_.size(); }

  [[nodiscard]] std::vector<size_t> worth_sanitizing(const Survivor& suspect) const {
    if (is_never(suspect.reached) || is_never(suspect.altered)) return {};
    std::vector<size_t> cases = suspect.altered.yes.empty() ? suspect.reached.yes : suspect.altered.yes;
    // Where nothing could be asked, any case may do.
    if (cases.empty()) {
      cases.resize(cases_.size());
      std::iota(cases.begin(), cases.end(), 0);
    }
    std::ranges::sort(cases);
    return cases;
  }

  void sanitize(Survivor& suspect, std::vector<size_t> left) {
    if (left.empty()) return;
    const size_t which = left.back();
    left.pop_back();
    Request request = cases_[which].planned.full_request();
    request.mutant = edits_for(suspect.candidate.fault);
    const auto take = [=, this, &suspect](Reply reply) {
      suspect.was_sanitized |= reply.outcome.status == Status::passed && !reply.outcome.sanitized.empty();
      if (reply.outcome.status != Status::failed) return sanitize(suspect, left);
      note_catch(suspect.candidate.mutant, cases_[which], std::move(reply));
      suspect.candidate.mutant.needs_sanitizer = true;
    };
    queue_.add_next({[=] { return request; }, take});
  }

  const std::vector<ProvenCase>& cases_;
  Scheduler& scheduler_;
  Queue& queue_;
};

}  // namespace

void explain_survivors(const std::vector<Candidate*>& survivors, const std::vector<std::vector<size_t>>& groups,
                       const std::vector<ProvenCase>& cases, MutantRunner& runner, Scheduler& scheduler, Queue& queue) {
  SurvivorAnalysis analysis(cases, scheduler, queue);
  for (Candidate* survivor : survivors) analysis.suspects.push_back({*survivor});
  for (const std::vector<size_t>& group : groups) analysis.ask(group, runner);
  analysis.sanitize();
  for (const Survivor& suspect : analysis.suspects) analysis.conclude(suspect);
}

void note_catch(Mutant& mutant, const ProvenCase& proven, Reply reply) {
  Result result = proven.planned.complete(std::move(reply));
  result.command.clear();
  mutant.outcome = fates::caught;
  mutant.caught_in = case_name(result);
  mutant.status = result.status;
  mutant.reason = proven.planned.request.wanted.details ? failure_text(result) : headline(result);
}

}  // namespace clrun
