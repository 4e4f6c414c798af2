#include "engine/runner.hpp"

#include <algorithm>

#include "core/protocol/timing.hpp"
#include "engine/verdict.hpp"
#include "support.hpp"

namespace clrun::test {
namespace {

/// Answers the request that was started last first, so that replies come out of order.
class FakeExecutor : public Executor {
 public:
  using Answer = std::function<CaseOutcome(const Request&)>;
  FakeExecutor(size_t slots, Answer answer) : slots_(slots), answer_(std::move(answer)) {}

  [[nodiscard]] size_t slots() const override { return slots_; }
  [[nodiscard]] std::string kind(size_t slot) const override { return slot < big_slots ? "big" : "small"; }
  void start(size_t slot, const Request& request) override {
    started.push_back(request);
    busy_.emplace_back(slot, request);
    most_at_once = std::max(most_at_once, busy_.size());
  }
  std::optional<Finished> wait(double /*seconds*/) override {
    const auto [slot, request] = busy_.back();
    busy_.pop_back();
    Finished finished{slot, {}};
    finished.reply.outcome = answer_(request);
    return finished;
  }

  [[nodiscard]] std::string order() const {
    return join(started, " ", [](const Request& each) { return each.job.path; });
  }

  std::vector<Request> started;
  size_t most_at_once = 0;
  size_t big_slots = 0;

 private:
  size_t slots_;
  Answer answer_;
  std::vector<std::pair<size_t, Request>> busy_;
};

CaseOutcome outcome_with(bool passes, const std::string& weakness = "") {
  CaseOutcome outcome;
  outcome.status = passes ? Status::passed : Status::failed;
  CheckResult& check = outcome.checks.emplace_back();
  check.place = {"job.json"};
  check.passed = passes;
  check.compared = 8;
  check.outputs = {"y"};
  check.weakness = weakness;
  return outcome;
}

int size_in(const Request& request) { return std::stoi(find_named(request.options.set, "n")->value); }

Queue::Item item_called(
    const std::string& name, std::function<void(Reply)> take = [](const Reply&) {}) {
  Request request;
  request.job.path = name;
  return {[request] { return request; }, std::move(take)};
}

/// A job with a sweep of four cases, and a runner with no device.
struct Faked {
  Faked(size_t slots, const FakeExecutor::Answer& answer, const std::string& more = R"("sweep": {"n": [1, 2, 3, 4]})")
      : executor(slots, answer) {
    options.paths = {folder.write("job.json", R"({"code": "", "params": {"n": 1}, "global": 1, "expect": "y[i] = 1",
        "buffers": {"y": {"type": "int", "shape": 1}}, )" +
                                                  more + "}")};
  }

  std::string run() {
    report = runner.run(options, runner.load(options)).report;
    return join(report.results, " ", [](const Result& each) {
      return fmt::format("{}:{}", settings_text(each.varied), name_of(each.status));
    });
  }

  TemporaryFolder folder;
  FakeExecutor executor;
  Observer nobody;
  Runner runner{executor, nobody};
  Options options;
  Report report;
};

}  // namespace

TEST_CASE("the queue is served in order, and what a reply adds can go first") {
  FakeExecutor executor(1, [](const Request&) { return CaseOutcome(); });
  Observer nobody;
  Scheduler scheduler(executor, nobody);
  Queue queue;
  queue.add_last(item_called("a", [&](const Reply&) {
    queue.add_last(item_called("last"));
    queue.add_next(item_called("next"));
  }));
  queue.add_last({[] { return std::nullopt; }, nullptr});
  queue.add_last(item_called("b"));
  scheduler.run(queue);
  CHECK(executor.order() == "a next b last");

  queue.closing_time = 0;
  queue.add_last(item_called("late"));
  scheduler.run(queue);
  CHECK(executor.started.size() == 4);
}

TEST_CASE("every slot is used, or those of one kind") {
  for (const auto& [kind, slots] : {std::pair<std::optional<std::string>, size_t>{std::nullopt, 3}, {"small", 2}}) {
    FakeExecutor executor(3, [](const Request&) { return CaseOutcome(); });
    executor.big_slots = 1;
    Observer nobody;
    Scheduler scheduler(executor, nobody);
    scheduler.only_kind = kind;
    Queue queue;
    for (int i = 0; i < 5; ++i) queue.add_last(item_called("a"));
    scheduler.run(queue);
    CHECK(executor.started.size() == 5);
    CHECK(executor.most_at_once == slots);
  }
}

TEST_CASE("a reply that an error has left behind is not given to the next request") {
  FakeExecutor executor(2, [](const Request& request) {
    CaseOutcome outcome;
    outcome.message = request.job.path;
    return outcome;
  });
  Observer nobody;
  Scheduler scheduler(executor, nobody);
  Queue queue;
  queue.add_last(item_called("left", [](const Reply&) { FAIL("it is stale"); }));
  queue.add_last(item_called("throws", [](const Reply&) { refuse("no"); }));
  CHECK(error_of([&] { scheduler.run(queue); }) == "no");
  CHECK(scheduler.ask(*item_called("new").request()).outcome.message == "new");
}

TEST_CASE("results keep the order of their cases, and a failure says how to repeat it") {
  Faked faked(4, [](const Request& request) { return outcome_with(size_in(request) != 2); });
  faked.options.run.edges = true;
  CHECK(faked.run() == "n=1:passed n=2:failed n=3:passed n=4:passed");
  CHECK_SAYS(faked.report.results[1].command, "job.json' --set n=2 --edges");
  CHECK(exit_code_of(faked.report) == 1);
}

TEST_CASE("--fail-fast starts no case after a failure") {
  Faked faked(1, [](const Request& request) { return outcome_with(size_in(request) != 2); });
  faked.options.fail_fast = true;
  CHECK(faked.run() == "n=1:passed n=2:failed");
}

TEST_CASE("a job is inconclusive only if its check is weak in every case") {
  CHECK(Faked(2, [](const Request& request) { return outcome_with(true, size_in(request) < 4 ? "weak" : ""); }).run() ==
        "n=1:passed n=2:passed n=3:passed n=4:passed");
  Faked faked(2, [](const Request&) { return outcome_with(true, "weak"); });
  CHECK(faked.run() == "n=1:inconclusive n=2:inconclusive n=3:inconclusive n=4:inconclusive");
  CHECK(exit_code_of(faked.report) == 6);
}

TEST_CASE("fuzzing shrinks a failure to the smallest size") {
  Faked faked(
      3, [](const Request& request) { return outcome_with(size_in(request) < 37); },
      R"("fuzz": {"n": {"min": 1, "max": 1000}})");
  faked.options.mode = Mode::fuzz;
  CHECK(faked.run() == "n=37:failed");
}

TEST_CASE("tuning finds the fastest variant that passes") {
  const auto answer = [](const Request& request) {
    const int n = request.options.set.empty() ? 1 : size_in(request);
    CaseOutcome outcome = outcome_with(n != 4);
    outcome.bench.timing = timing_of({1.0 / (n * n)});
    return outcome;
  };
  Faked faked(3, answer, R"("tune": {"n": [1, 2, 3, 4]})");
  faked.options.mode = Mode::tune;
  CHECK(faked.run() == "n=3:passed");
  CHECK(faked.report.best.at(0).variants.size() == 4);
  CHECK(faked.executor.most_at_once == 3);
}

TEST_CASE("a runner that is stopped reports what it has, and leaves another alone") {
  Runner* stopped = nullptr;
  Faked first(1, [&](const Request& request) {
    if (size_in(request) == 2) stopped->stop();
    return outcome_with(true);
  });
  stopped = &first.runner;
  CHECK(first.run() == "n=1:passed n=2:passed");
  CHECK((first.report.interrupted && first.report.unfinished.size() == 2));
  CHECK_SAYS(Faked(1, [](const Request&) { return outcome_with(true); }).run(), "n=4:passed");
}

}  // namespace clrun::test
