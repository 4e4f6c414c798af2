#include "engine/mutate/mutate.hpp"

#include "core/base/clock.hpp"
#include "core/base/files.hpp"
#include "core/base/hash.hpp"
#include "core/base/interrupt.hpp"
#include "core/base/limits.hpp"
#include "engine/mutate/survivors.hpp"
#include "report/mutants.hpp"

namespace clrun {
namespace {

Verdict scored(Result result, double least_score) {
  Mutation& mutation = result.mutation;
  const auto caught = static_cast<double>(mutation.count(fates::caught));
  const auto judged = caught + static_cast<double>(mutation.count(fates::survived));
  mutation.score = judged > 0 ? caught / judged : -1;
  mutation.least_score = least_score;
  result.message.clear();
  for (const Finding& finding : result.findings) result.message += finding.text + "\n";
  result.message += score_text(mutation);
  return VerdictRules::of_mutants(std::move(result));
}

std::string own_options(const Options& options) {
  std::string words = options.mutant != 0 ? fmt::format(" --mutant {}", options.mutant) : " --mutate";
  if (options.budget_variants > 0) words += fmt::format(" --budget {}", options.budget_variants);
  if (options.budget_seconds > 0) words += fmt::format(" --budget {:g}s", options.budget_seconds);
  return options.least_score > 0 ? words + fmt::format(" --min-score {:g}%", 100 * options.least_score) : words;
}

/// Tells shards of the same mutants and cases from others, but for the sources.
std::string suite_of(const std::vector<LoadedJob>& jobs, const Options& options) {
  // Each shard may have a machine of its own.
  CaseOptions shared = options.run;
  shared.device.clear();
  shared.timeout.reset();
  uint64_t digest = mix(options.budget_variants, words_for(shared));
  for (const LoadedJob& loaded : jobs) digest = mix(digest, loaded.job ? loaded.job->file->text : "");
  return fmt::format("{}{:016x}", shared_mutants, digest);
}

/// --mutate for one job.
class Mutator {
 public:
  Mutator(Engine& engine, const Options& options, const DeviceInfo& device)
      : options_(options),
        shard_(engine.options.shard),
        shards_(engine.options.shards),
        device_(device),
        scheduler_(engine.scheduler),
        queue_{[&engine, this](const std::string& activity) { show_progress(engine, activity); }},
        runner_(scheduler_, queue_, cases_) {}

  Verdict run(const LoadedJob& loaded) {
    Verdict whole = prove(loaded);
    if (!whole->checks_held()) return whole;
    Result result = std::move(whole).release();
    try {
      candidates_ = find_candidates(cases_, device_);
      choose();
      hunt();
    } catch (const Error& error) {
      result.end_with(error);
      return VerdictRules::of_one(std::move(result));
    } catch (const Interrupted&) {
      // What is known so far is reported.
    }
    append(result.warnings, candidates_.warnings);
    result.mutation = {candidates_.all.size(), {}, candidates_.files, -1, 0, runner_.batches};
    for (const Candidate& candidate : candidates_.all) {
      const size_t number = candidate.mutant.number;
      if (options_.mutant != 0 ? number == options_.mutant : is_of_this_shard(number))
        result.mutation.mutants.push_back(candidate.mutant);
    }
    result.seconds = now() - start_;
    result.command = cases_[0].result.job_command + own_options(options_);
    return scored(std::move(result), options_.least_score);
  }

 private:
  /// Runs the job as it is. A case that is skipped plays no part.
  Verdict prove(const LoadedJob& loaded) {
    Report unused;
    for (const PlannedCase& planned : plan_suite({loaded}, {options_}, unused)) {
      if (!planned.job) return VerdictRules::of_one(planned.result);
      const size_t which = cases_.size();
      cases_.push_back({planned, {}});
      cases_[which].planned.request.origin.is_in_series = true;
      queue_.add_last({[=, this] { return cases_[which].planned.full_request(); },
                       [=, this](Reply reply) { cases_[which].result = planned.complete(std::move(reply)); }});
    }
    scheduler_.run(queue_);
    const Result first = cases_[0].result;
    std::erase_if(cases_, [](const ProvenCase& each) { return each.result.status == Status::skipped; });
    std::vector<Result> results;
    for (ProvenCase& each : cases_) {
      results.push_back(each.result);
      each.planned.request.wanted = {.details = options_.mutant != 0};
      each.planned.request.origin.search_id = search_id_;
    }
    return results.empty() ? VerdictRules::of_one(first) : VerdictRules::of_all(std::move(results), "");
  }

  [[nodiscard]] bool is_of_this_shard(size_t number) const { return shards_ == 0 || number % shards_ + 1 == shard_; }

  /// They are shuffled, so that those within a budget are a fair sample.
  void choose() {
    std::vector<Candidate>& all = candidates_.all;
    if (options_.mutant > all.size()) refuse("there is no mutant {}; the job has {}", options_.mutant, all.size());
    for (Candidate& candidate : all) {
      if (candidate.mutant.number == options_.mutant) candidate.mutant.outcome = fates::untried;
      if (options_.mutant != 0 ? candidate.mutant.number == options_.mutant
                               : candidate.mutant.outcome == fates::untried)
        chosen_.push_back(&candidate);
    }
    std::ranges::sort(chosen_, {}, [](const Candidate* each) { return mix(0, each->mutant.number); });
    if (options_.budget_variants > 0) chosen_.resize(std::min(chosen_.size(), options_.budget_variants));
    std::erase_if(chosen_, [&](const Candidate* each) { return !is_of_this_shard(each->mutant.number); });
  }

  void hunt() {
    runner_.shares_builds = options_.mutant == 0 && !options_.builds_each_mutant;
    for (size_t group = 0; group < candidates_.groups.size(); ++group) {
      std::vector<Experiment> experiments;
      for (Candidate* candidate : chosen_) {
        if (candidate->groups_passed == group) experiments.push_back(experiment_with(*candidate));
      }
      runner_.run(experiments, candidates_.groups[group]);
    }
    std::vector<Candidate*> survivors;
    std::ranges::copy_if(chosen_, std::back_inserter(survivors),
                         [](const Candidate* each) { return each->mutant.lives(); });
    const size_t batches = runner_.batches;
    if (options_.budget_seconds > 0) queue_.closing_time = start_ + options_.budget_seconds;
    explain_survivors(survivors, candidates_.groups, cases_, runner_, scheduler_, queue_);
    runner_.batches = batches;
    for (const MutatedFile& file : candidates_.files) {
      if (read_text(file.name, limits::source_bytes) != file.text)
        refuse("{} has changed while its mutants were tried, so nothing can be said of them", file.name);
    }
  }

  Experiment experiment_with(Candidate& candidate) {
    // One that has begun is seen through, or a budget would end with only those that are quickly caught.
    constexpr double part_for_hunting = 0.75;
    const auto is_wanted = [&] {
      return candidate.groups_passed > 0 || options_.budget_seconds == 0 ||
             now() < start_ + part_for_hunting * options_.budget_seconds;
    };
    const auto hear = [&](size_t which, const Reply& reply) {
      const Status status = reply.outcome.status;
      // It need not suit the types of a group in which it was not found.
      const bool is_foreign = std::ranges::count(candidate.groups, candidate.groups_passed) == 0;
      if (status == Status::passed || (status == Status::build_error && is_foreign)) return true;
      note_catch(candidate.mutant, cases_[which], reply);
      if (status == Status::build_error || reply.was_killed || (status == Status::timeout && !reply.was_cut_short)) {
        candidate.mutant.outcome = fates::invalid;
      } else {
        ++cases_[which].catches;
      }
      return false;
    };
    const auto finish = [&] {
      if (++candidate.groups_passed == candidates_.groups.size()) candidate.mutant.outcome = fates::survived;
    };
    return {{&candidate.fault}, is_wanted, hear, finish};
  }

  void show_progress(Engine& engine, const std::string& activity) const {
    const auto done =
        std::ranges::count_if(chosen_, [](const Candidate* each) { return each->mutant.outcome != fates::untried; });
    engine.observer.on_progress(
        Progress::at(static_cast<size_t>(done), std::max<size_t>(chosen_.size(), 1), now() - start_, activity));
  }

  const Options& options_;
  size_t shard_, shards_;
  const DeviceInfo& device_;
  double start_ = now();
  uint64_t search_id_ = new_search_id();
  std::vector<ProvenCase> cases_;
  Scheduler& scheduler_;
  Queue queue_;
  MutantRunner runner_;
  Candidates candidates_;
  std::vector<Candidate*> chosen_;
};

}  // namespace

void run_mutate(Engine& engine, const std::vector<LoadedJob>& jobs) {
  Options options = engine.options;
  options.shard = options.shards = 0;
  // Mutants hang and write out of bounds, which a GPU may not get over.
  if (options.run.device.empty()) options.run.device = "cpu";

  const std::vector<LoadedJob> chosen = select_jobs(jobs, options, engine.report);
  options.filters.clear();
  if (options.mutant != 0 && chosen.size() > 1) refuse("each job numbers its own mutants, so --mutant takes one job");
  const DeviceInfo device = find_devices(engine.scheduler, options.run.device).at(0);

  Report& report = engine.report;
  std::tie(report.shard, report.shards) = std::tie(engine.options.shard, engine.options.shards);
  if (report.shards > 0) report.suite = suite_of(chosen, options);
  for (const LoadedJob& loaded : chosen) {
    engine.accept(Mutator(engine, options, device).run(loaded), chosen.size() > 1);
    report.results.back().number = report.results.size() - 1;
    throw_if_interrupted();
  }
  if (chosen.size() > 1) engine.observer.on_end(report.results);
}

std::vector<Verdict> join_mutations(std::vector<Result> results, double least_score) {
  std::vector<Result> jobs;
  for (Result& part : results) {
    if (jobs.empty() || jobs.back().number != part.number) {
      jobs.push_back(std::move(part));
    } else if (!part.checks_held() || !jobs.back().checks_held()) {
      if (part.status > jobs.back().status) jobs.back() = std::move(part);
    } else {
      Mutation& all = jobs.back().mutation;
      if (part.mutation.found != all.found ||
          !std::ranges::equal(part.mutation.files, all.files, {}, &MutatedFile::text, &MutatedFile::text))
        refuse("the shards of {} are not of the same sources", part.job);
      std::ranges::move(part.mutation.mutants, std::back_inserter(all.mutants));
      std::ranges::sort(all.mutants, {}, &Mutant::number);
      all.batches += part.mutation.batches;
    }
  }
  std::vector<Verdict> judged;
  for (Result& job : jobs)
    judged.push_back(job.checks_held() ? scored(std::move(job), least_score) : VerdictRules::of_one(std::move(job)));
  return judged;
}

}  // namespace clrun
