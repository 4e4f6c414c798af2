#include "run/oracle/expectation.hpp"

#include <algorithm>

#include "base/files.hpp"
#include "base/hash.hpp"
#include "platform/streams.hpp"
#include "run/oracle/moved_values.hpp"
#include "run/oracle/shared_answers.hpp"

namespace clrun {
namespace {

uint64_t digest_of_texts(const Job& job) {
  uint64_t digest = mix(digest_of(job.file->text), job.file->path);
  for (const std::shared_ptr<const TextFile>& base : job.bases) digest = mix(digest, digest_of(base->text));
  return digest;
}

}  // namespace

void Expectation::consult(const Inquiry& inquiry) {
  if (known_) return;
  const Timeline::Aside aside(inquiry.context.timeline, oracle_->name);
  try {
    std::string key = oracle_->prepare(inquiry);
    if (inquiry.context.request.settings.keeps_references) {
      key = fmt::format("{}\n{:x} {:x}\n{}", oracle_->name, digest_of_texts(inquiry.context.job),
                        digest_of_starts(inquiry.buffers), key);
      if (latest_ && latest_->key == key && latest_->digest_of_files == digest_of_files(latest_->files)) {
        known_ = latest_;
        return;
      }
    }
    latest_.reset();
    learn(inquiry, std::move(key));
  } catch (const std::exception&) {
    // Only the kernel under test can have a wrong result.
    const Error error = as_error(std::current_exception());
    const Error headed(
        error.status() == Status::failed ? Status::error : error.status(), oracle_->location.place(),
        fmt::format("{} {} {}:{}{}", role_, oracle_->name,
                    error.status() == Status::build_error ? "does not build" : "failed",
                    error.findings().empty() && error.status() != Status::build_error ? " " : "\n", error.what()));
    std::vector<Finding> findings = headed.findings();
    std::ranges::copy(error.findings(), std::back_inserter(findings));
    throw Error(headed.status(), headed.what(), findings);
  }
}

Answers Expectation::ask(const Inquiry& inquiry, const std::string& key) {
  const RunSettings& settings = inquiry.context.request.settings;
  if (settings.search == 0 || !settings.cache || !oracle_->computes()) return oracle_->answer(inquiry);
  const std::string shared_key = fmt::format("{} {} {}", settings.search, static_cast<int>(inquiry.marker), key);
  if (std::optional<Answers> shared = shared_answers(shared_key, inquiry.buffers)) return std::move(*shared);
  Answers answers = oracle_->answer(inquiry);
  share_answers(shared_key, inquiry.buffers, answers);
  return answers;
}

void Expectation::learn(const Inquiry& inquiry, std::string key) {
  const Answers answers = ask(inquiry, key);
  const auto is_unsure = [&](const OracleAnswer& answer) {
    return Expected::needs_second_run(inquiry.buffers[answer.name].layout(), answer);
  };
  Answers second;
  if (std::ranges::any_of(answers, is_unsure)) {
    const MutedOutput muted;
    second = ask({inquiry.context, inquiry.buffers, inquiry.launcher, Marker::second}, key);
  }
  Knowledge known{std::move(key), oracle_->files, 0, Estimator(inquiry.buffers), {}};
  for (const OracleAnswer& answer : answers) {
    Expected expected(inquiry.buffers[answer.name], answer, find_named(second, answer.name));
    if (expected.written && expected.written->count() == 0) continue;
    expected.contents->estimate = known.estimator.first_estimate(*expected.contents);
    known.buffers.emplace(answer.name, std::move(expected));
  }
  known_ = std::make_shared<Knowledge>(std::move(known));
  if (!inquiry.context.request.settings.keeps_references) return;
  known_->digest_of_files = digest_of_files(known_->files);
  latest_ = known_;
}

const Expected* Expectation::given(const std::string& name) const {
  const auto found = known_->buffers.find(name);
  return found == known_->buffers.end() ? nullptr : &found->second;
}

ContentsPtr Expectation::contents_of(const Buffer& buffer) const {
  if (const Expected* expected = given(buffer.name)) return expected->contents;
  const ContentsPtr start = start_of(buffer);
  if (!start) refuse("{} {} gives nothing for {}", role_, oracle_->name, buffer.name);
  return Expected(buffer, {buffer.name, copy_of(*start), std::nullopt}, nullptr).contents;
}

/// A reference need not cope with other inputs than the job's.
std::optional<Answers> Expectation::try_nudged(Inquiry inquiry, const Nudge& nudge) {
  const Timeline::Aside aside(inquiry.context.timeline, oracle_->name);
  const MutedOutput muted;
  inquiry.nudge = &nudge;
  try {
    return oracle_->answer(inquiry);
  } catch (const std::exception&) {
    return std::nullopt;
  }
}

void Expectation::widen(const Inquiry& inquiry) {
  for (const Nudge& nudge : known_->estimator.nudges(known_->rounds++)) {
    const std::optional<Answers> ups = try_nudged(inquiry, nudge);
    const std::optional<Answers> downs =
        ups ? try_nudged(inquiry, {nudge.kind, -nudge.step, nudge.salt}) : std::nullopt;
    for (auto& [name, expected] : known_->buffers) {
      const OracleAnswer* up = downs ? find_named(*ups, name) : nullptr;
      const OracleAnswer* down = downs ? find_named(*downs, name) : nullptr;
      if (up != nullptr && down != nullptr && expected.contents->estimate)
        known_->estimator.widen(*expected.contents, nudge, up->data.get(), down->data.get());
    }
  }
}

bool Expectation::only_moves_values(const Inquiry& inquiry, const std::string& name) {
  const Expected* expected = given(name);
  if (expected == nullptr || !expected->contents->estimate) return false;
  Contents& want = *expected->contents;
  const std::vector<size_t> values =
      differences_among_inputs(inquiry.buffers, *inquiry.buffers.current(inquiry.buffers[name]), want);
  if (values.empty()) return false;
  if (!oracle_->computes()) return is_permutation_of_input(inquiry.buffers, want);

  // Dense inputs hold any value by chance. But only choosing among values commutes with bending them all.
  const Nudge bend{Nudge::Kind::bend, 1.0 / 16, 0};
  const std::optional<Answers> answers = try_nudged(inquiry, bend);
  const OracleAnswer* bent = answers ? find_named(*answers, name) : nullptr;
  return bent != nullptr && std::ranges::all_of(values, [&](size_t value) {
           const Number plain = want.layout.read(want.all(), value);
           return want.layout.read(bent->data.get(), value).as_real() == bend.of(plain.as_real(), plain.type);
         });
}

Expectation::Estimates Expectation::estimates() const {
  Estimates all;
  for (const auto& [name, expected] : known_->buffers) all[name] = expected.contents->estimate;
  return all;
}

CheckResult Expectation::check_with(const Estimates& others, const std::function<CheckResult()>& check) {
  const auto use = [&](const Estimates& these) {
    for (const auto& [name, estimate] : these) given(name)->contents->estimate = estimate;
  };
  const Estimates own = estimates();
  use(others);
  CheckResult result = check();
  use(own);
  return result;
}

CheckResult Expectation::check_and_widen(const Inquiry& inquiry, const std::function<CheckResult()>& check) {
  constexpr double patience = 3;
  CheckResult result = check();
  const double start = now();
  // A round is one random draw, so it leaves a few right values out. Of a wrong kernel it leaves as many as before.
  for (bool is_promising = true; !result.passed && result.estimated && result.unwritten == 0 && is_promising &&
                                 oracle_->computes() && known_->rounds < Estimator::rounds;) {
    const uint64_t wrong_before = result.wrong;
    widen(inquiry);
    result = check();
    is_promising =
        2 * result.wrong <= wrong_before || (result.wrong <= 8 + result.compared / 1000 && now() - start < patience);
  }
  return result;
}

CheckResult Expectation::judge(const Inquiry& inquiry, const FilePlace& place,
                               const std::function<CheckResult()>& check) {
  const auto earlier = failed_with_.find(place.text());
  CheckResult result =
      earlier != failed_with_.end() ? check_with(earlier->second, check) : check_and_widen(inquiry, check);
  if (!result.passed) failed_with_.try_emplace(place.text(), estimates());
  if (!result.passed || !result.estimated || result.largest_error == 0) return result;

  Estimates exact;
  for (const std::string& name : result.subjects) {
    if (only_moves_values(inquiry, name)) exact[name] = std::nullopt;
  }
  if (exact.empty()) return result;
  result = check_with(exact, check);
  if (!result.passed)
    result.notes.emplace_back("both sides only move or choose values of the inputs, so they must agree exactly");
  return result;
}

}  // namespace clrun
