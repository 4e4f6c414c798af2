#include "worker/reference/expectation.hpp"

#include <algorithm>

#include "core/base/files.hpp"
#include "core/base/hash.hpp"
#include "core/platform/streams.hpp"
#include "worker/reference/shared_answers.hpp"
#include "worker/reference/twin.hpp"

namespace clrun {
namespace {

uint64_t digest_of_texts(const Job& job) {
  uint64_t digest = mix(digest_of(job.file->text), job.file->path);
  for (const std::shared_ptr<const TextFile>& base : job.bases) digest = mix(digest, digest_of(base->text));
  return digest;
}

}  // namespace

void Expectation::run(const Inquiry& inquiry) {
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

void Expectation::consult(const Inquiry& inquiry) {
  if (!known_) run(inquiry);
  if (!known_->buffers.empty() || this == inquiry.context.rival) return;
  // Kernels or C that change nothing may be saying that nothing is to change. In Python it is mostly a missing return.
  const bool is_python = std::holds_alternative<reference::Python>(inquiry.context.job.reference->form);
  const auto wants_an_answer = [&](Buffer& buffer) {
    return buffer.layout().count() > 0 && (!start_of(buffer) || (is_python && has_changed(inquiry.buffers, buffer)));
  };
  if (std::ranges::none_of(inquiry.buffers.all(), wants_an_answer)) return;
  oracle_->location.raise(
      Status::inconclusive, "the reference {} gives nothing: it returns no array and writes no buffer\n    {}",
      oracle_->name,
      is_python ? "return the result, or a dict of results" : R"(if it adds to an output, give that "fill": 0)");
}

Answers Expectation::ask(const Inquiry& inquiry, const std::string& key) {
  const RunSettings& settings = inquiry.context.request.settings;
  if (settings.search_id == 0 || !settings.cache || !oracle_->computes()) return oracle_->answer(inquiry);
  const std::string shared_key = fmt::format("{} {} {}", settings.search_id, static_cast<int>(inquiry.marker), key);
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
  ReferenceResults known{std::move(key), oracle_->files,         0, Estimator(inquiry.buffers), {},
                         {Estimates()},  oracle_->digest_of_code};
  for (const OracleAnswer& answer : answers) {
    const Buffer& buffer = inquiry.buffers[answer.name];

    Expected expected(buffer, answer, find_named(second, answer.name));
    if (expected.written && expected.written->count() == 0) continue;
    known.rounds[0][answer.name] =
        known.estimator.first_estimate(*expected.contents, buffer.first_put.get(), oracle_->computes());
    known.buffers.emplace(answer.name, std::move(expected));
  }
  known_ = std::make_shared<ReferenceResults>(std::move(known));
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

const Twin& Expectation::twin() const { return dynamic_cast<const Twin&>(*oracle_); }

}  // namespace clrun
