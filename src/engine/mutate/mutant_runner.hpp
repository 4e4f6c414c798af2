#pragma once

#include "engine/mutate/injection.hpp"
#include "engine/planned_case.hpp"
#include "engine/workers/scheduler.hpp"

namespace clrun {

/// A case that has passed.
struct ProvenCase {
  PlannedCase planned;
  Result result;
  size_t catches = 0;  ///< So far. The case with the most is tried first.
};

/// An injection, to be tried on cases that have the same programs.
struct Experiment {
  Injection injection;
  /// Asked before the first case.
  std::function<bool()> is_wanted;
  /// Takes what came of a case. It returns false if no more are needed.
  std::function<bool(size_t which, const Reply& reply)> hear;
  /// Called after the last, unless `hear` has ended it.
  std::function<void()> finish;
};

/// Carries out experiments with few builds. It trusts a build that they share only if every case passes in it with no
/// injection chosen. If not, it halves them, and a fault that is left alone is built by itself.
class MutantRunner {
 public:
  MutantRunner(Scheduler& scheduler, Queue& queue, std::vector<ProvenCase>& cases)
      : scheduler_(scheduler), queue_(queue), cases_(cases) {}

  /// Returns once all are done. Each case is given by its index.
  void run(const std::vector<Experiment>& experiments, const std::vector<size_t>& cases);

  bool shares_builds = true;
  size_t batches = 0;

 private:
  struct Batch;
  struct Trial;
  using BatchPtr = std::shared_ptr<Batch>;

  void start(std::vector<const Experiment*> experiments, bool is_switched);
  void check(const BatchPtr& batch, size_t index);
  void split(const Batch& batch);
  void try_next(const std::shared_ptr<Trial>& trial);

  Scheduler& scheduler_;
  Queue& queue_;
  std::vector<ProvenCase>& cases_;

  std::vector<size_t> chosen_;
};

}  // namespace clrun
